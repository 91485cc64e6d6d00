#pragma once

#include <memory>
#include <span>

#include "storage/catalog/table.hpp"
#include "storage/heap/wanted_fields.hpp"

namespace sortie::engine {

class Snapshot;
struct Segment;

/// What a scan yields: rows in the table's layout, valid until the scan's next call.
struct ScannedRows {
    /// At most kBatchRows. Empty at the end.
    std::span<const RowPointer> rows;
    /// The place of each row, if the scan was asked for them.
    std::span<const std::int64_t> ids;
    /// Their pages have just been read whole, so prefetching them would gain nothing.
    bool are_cached = false;
};

/// How many of the heap's pages should just fit one batch.
std::size_t pages_per_batch(const Segment& heap);

/// Reads a table's rows in the order of its pages.
/// It holds about 128 kB of pins or buffer, and as much again for long rows, or one longer row.
class HeapScan {
public:
    HeapScan(const Snapshot& snapshot, const Table& table, Context& context, bool with_ids,
             const WantedFields& wanted = WantedFields::all());
    ~HeapScan();

    /// At the start, or once next() has yielded nothing: goes on with these pages only, in place of all.
    void seek(std::uint64_t first_page, std::uint64_t end_page);
    ScannedRows next();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sortie::engine
