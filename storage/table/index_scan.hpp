#pragma once

#include "storage/btree/index_range.hpp"
#include "storage/heap/heap_scan.hpp"

namespace sortie::engine {

class SpillSpace;

/// Reads a table's rows in the order of an index. Batches start small and grow, so that reading
/// only the first rows is cheap.
class IndexScan {
public:
    IndexScan(const Snapshot& snapshot, const Table& table, const Index& index, Context& context,
              bool with_ids, const WantedFields& wanted, SpillSpace& io);
    ~IndexScan();

    /// Comes before next(), and may come again at any time. The range is not kept.
    void seek(const IndexRange& range);
    /// Right after a forward seek(), passes over entries without reading their rows. The next batch is one
    /// row.
    void skip(std::size_t entries);
    ScannedRows next();
    /// Lets go of the last rows.
    void drop_rows();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sortie::engine
