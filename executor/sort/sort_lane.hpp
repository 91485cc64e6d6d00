#pragma once

#include <optional>

#include "executor/runtime/runtime.hpp"
#include "executor/sort/key_buffer.hpp"
#include "executor/sort/row_buffer.hpp"
#include "executor/sort/run_merger.hpp"
#include "executor/sort/threshold.hpp"

namespace sortie::engine {

/// What a sort is asked to do.
struct SortTask {
    /// Of the batches that will be added.
    std::vector<Type> input;
    /// Which of their columns to keep. These are the output.
    std::vector<std::size_t> columns;
    /// By position in `columns`.
    std::vector<KeyColumn> keys;
    /// Only this many of the first rows will be read, and with `with_ties` their peers.
    std::optional<std::size_t> bound;
    bool with_ties = false;
    double expected_rows = 0;
    double expected_width = 0;
    std::size_t share = 0;
    /// How many threads will add rows.
    std::size_t lanes = 1;

    /// Where the first `count` keys stand in the batches that will be added.
    std::vector<std::size_t> leading_columns(std::size_t count) const;
};

/// The block sizes that each lane of the task starts with.
SortMemoryPlan plan_lane_memory(const SortTask& task, const QuerySettings& settings);

/// One thread's part of a sort: it collects rows, and writes a sorted run whenever its memory is full.
class SortLane {
public:
    SortLane(const SortTask& task, const RowPacker& packer, const RowOrder& order, Context& parent,
             Runtime& runtime);

    void add(Batch& batch, Selection rows);
    /// Writes what is in memory as a last run, and gives the memory back.
    void spill_and_release();
    /// Replaces some of `runs` by their merger, using `memory` bytes.
    void merge(std::vector<Run>& runs, std::size_t first, std::size_t count, std::size_t memory);
    void reset();

    /// Exactly one of these is set.
    RowBuffer* row_buffer() { return rows_ ? &*rows_ : nullptr; }
    KeyBuffer* key_buffer() { return keys_ ? &*keys_ : nullptr; }
    std::vector<Run>& runs() { return runs_; }
    IoQueue& queue() { return area_.queue(); }
    void report(MemoryReport& report) const;

private:
    void sort_and_bound();
    void spill();
    void write_keys(SpillWriter& writer);
    void release_buffer();
    void merge_newest_runs();

    const SortTask& task_;
    const QuerySettings& settings_;
    const RowPacker& packer_;
    const RowOrder& order_;
    Crew crew_;
    Context context_;
    SortSpace space_;
    std::optional<RowBuffer> rows_;
    std::optional<KeyBuffer> keys_;
    std::optional<Threshold> threshold_;
    std::size_t rows_after_bounding_ = 0;
    SpillArea area_;
    std::vector<Run> runs_;
    std::size_t runs_written_ = 0;
};

}  // namespace sortie::engine
