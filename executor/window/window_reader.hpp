#pragma once

#include "executor/spill/store_scan.hpp"
#include "executor/window/window_function.hpp"

// Gives a store's rows with the results of a Window node's functions beside them.
//
// Everything here only moves forward, but may do so in leaps. So several workers can each take some stretches
// of one partition: adding up the rows that the others take, a page at a time, costs far less than a result
// for each.

namespace sortie::engine {

class WindowReader {
public:
    /// `share` is for the functions that sort their frames.
    WindowReader(const PhysicalPlan& plan, const RowStore& store, std::size_t share, Environment& environment,
                 const Workspace& workspace);

    /// The rows come after all that were read before.
    void open(RowRange rows);
    /// Null at their end.
    Batch* next();
    /// After the store has changed.
    void restart();

    void report(MemoryReport& report) const;

private:
    void find_places(std::size_t first, std::size_t count);

    WindowRows rows_;
    bool needs_peers_;
    bool counts_peer_groups_;
    bool makes_texts_ = false;
    StoreReader current_;
    GroupCursor partitions_;
    GroupCursor peers_;
    std::size_t first_peer_group_ = 0;
    std::deque<WindowFunction> functions_;

    std::size_t batch_rows_ = kFirstBatchRows;
    Array<RowPlace> places_;
    GenerationContext arena_;
    Batch output_;
};

}  // namespace sortie::engine
