#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "storage/catalog/table.hpp"
#include "storage/heap/wanted_fields.hpp"

namespace sortie::engine {

class Snapshot;

/// What a scan yields: rows in the table's layout, valid until the scan's next call.
struct ScannedRows {
    /// At most kBatchRows. Empty at the end.
    std::span<const RowPointer> rows;
    /// The place of each row, if the scan was asked for them.
    std::span<const std::int64_t> ids;
    /// Their pages have just been read whole, so prefetching them would gain nothing.
    bool are_cached = false;
};

/// Hands out a table's pages, a few at a time and in order, to one scan or several. Thread-safe.
class HeapCursor {
public:
    HeapCursor(const Snapshot& snapshot, const Table& table,
               const WantedFields& wanted = WantedFields::all());

    /// The part handed out so far, from 0 to 1.
    double progress() const;

private:
    friend class HeapScan;

    const Snapshot& snapshot_;
    const Table& table_;
    WantedFields wanted_;
    std::atomic<std::uint64_t> next_page_ = 0;
};

/// Reads the pages that it gets from a cursor. Alone on its cursor, it yields the table in order.
/// It holds about 128 kB of pins or buffer, and as much again for long rows, or one longer row.
class HeapScan {
public:
    /// `reads_rows` is false if the rows will only be counted.
    HeapScan(HeapCursor& cursor, Context& context, bool with_ids, bool reads_rows = true);
    ~HeapScan();

    ScannedRows next();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sortie::engine
