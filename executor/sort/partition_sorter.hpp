#pragma once

#include "executor/sort/sorter.hpp"
#include "executor/spill/partition_reader.hpp"

namespace sortie::engine {

/// Sorts one partition after another, for one worker.
class PartitionSorter {
public:
    /// The task's share is this worker's. If `has_no_order`, all of its keys only make groups.
    PartitionSorter(const PartitionedRows& rows, SortTask task, bool has_no_order, Context& context,
                    const Workspace& workspace);

    void open(PartitionRange range);
    /// The next rows of the range; null at its end.
    Batch* next();

    void report(MemoryReport& report) const;

private:
    /// Makes the output the rows that are of the range's first group, and returns the others.
    Selection stream_first_group(Batch& batch, RowIndex* others);
    void hold(Batch& batch, Selection rows);
    void sort_held();

    const PartitionedRows& rows_;
    SortTask task_;
    bool has_no_order_;
    RowOrder order_;
    Context& context_;
    const Workspace& workspace_;
    std::optional<PieceCursor> cursor_;
    PartitionReader reader_;

    /// For rows that are in memory.
    Array<RowPointer> pointers_;
    SortedRows unread_;

    /// For rows that are on disk. Even one partition may be too large for memory.
    std::optional<Sorter> sorter_;

    bool streams_first_group_ = false;
    std::vector<std::size_t> key_columns_;
    std::vector<Field> key_fields_;
    Array<std::byte> first_row_;
    Batch output_;
};

}  // namespace sortie::engine
