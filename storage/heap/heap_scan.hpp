#pragma once

#include <memory>
#include <span>

#include "storage/catalog/table.hpp"
#include "storage/heap/wanted_fields.hpp"
#include "types/column_source.hpp"

namespace sortie::engine {

class Snapshot;
struct Segment;

/// What a scan yields, valid until its next call: at most kBatchRows rows, and none at the end.
struct ScannedRows {
    /// In the table's layout. Empty if they are sealed.
    std::span<const RowPointer> rows = {};
    /// The id of each row, if the scan was asked for them.
    std::span<const std::int64_t> ids = {};
    /// Their pages have just been read whole, so prefetching them would gain nothing.
    bool are_cached = false;
    /// Sealed rows are these positions of a source that has the table's columns.
    ColumnSource* columns = nullptr;
    Selection positions = {};

    std::size_t size() const { return rows.size() + positions.size(); }
    ScannedRows part(std::size_t begin, std::size_t end) const {
        const auto cut = [&](auto all) { return all.empty() ? all : all.subspan(begin, end - begin); };
        return {cut(rows), cut(ids), are_cached, columns, cut(positions)};
    }
};

/// How many of the heap's pages should just fit one batch.
std::size_t pages_per_batch(const Segment& heap);

/// Reads the rows of a table's heap in the order of its pages.
/// It holds about 128 kB of pins or buffer, and as much again for long rows, or one longer row.
class HeapScan {
public:
    HeapScan(const Snapshot& snapshot, const Table& table, Context& context, bool with_ids,
             const WantedFields& wanted = WantedFields::all());
    ~HeapScan();

    /// At the start, or once next() has yielded nothing: goes on with these pages.
    void seek(std::uint64_t first_page, std::uint64_t end_page);
    ScannedRows next();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sortie::engine
