#pragma once

#include <optional>

#include "executor/runtime/workspace.hpp"
#include "executor/sort/key_buffer.hpp"
#include "executor/sort/row_buffer.hpp"
#include "executor/sort/run_merger.hpp"
#include "executor/sort/sort_task.hpp"
#include "executor/sort/threshold.hpp"

namespace sortie::engine {

/// One thread's part of a sort: it collects rows, and writes a sorted run whenever its memory is full.
class SortLane {
public:
    SortLane(const SortTask& task, const RowPacker& packer, const RowOrder& order, Context& parent,
             const Workspace& workspace);

    void add(Batch& batch, Selection rows);
    /// Writes what is in memory as a last run, and gives the memory back.
    void spill_and_release();
    /// Replaces some of `runs` by their merger, using `memory` bytes.
    void merge(std::vector<Run>& runs, std::size_t first, std::size_t count, std::size_t memory,
               const Crew& crew);
    void reset();

    /// Exactly one of these is set.
    RowBuffer* row_buffer() { return rows_ ? &*rows_ : nullptr; }
    KeyBuffer* key_buffer() { return keys_ ? &*keys_ : nullptr; }
    std::vector<Run>& runs() { return runs_; }
    void report(MemoryReport& report) const;

private:
    void keep(Batch& batch, Selection rows);
    void sort_and_bound();
    void spill();
    void write_keys(SpillWriter& writer);
    void release_buffer();
    void merge_newest_runs();

    const SortTask& task_;
    const Workspace& workspace_;
    const RowPacker& packer_;
    const RowOrder& order_;
    Crew crew_;
    Context context_;
    SortSpace space_;
    std::optional<RowBuffer> rows_;
    std::optional<KeyBuffer> keys_;
    std::optional<Threshold> threshold_;
    std::optional<Batch> contenders_;
    std::size_t rows_after_bounding_ = 0;
    SpillArea area_;
    std::vector<Run> runs_;
    std::size_t runs_written_ = 0;
};

}  // namespace sortie::engine
