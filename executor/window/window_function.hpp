#pragma once

#include "executor/window/counted_set.hpp"
#include "executor/window/frame_aggregate.hpp"
#include "executor/window/frame_edge.hpp"

namespace sortie::engine {

/// One call of a Window node, computed over the rows in its store.
class WindowFunction {
public:
    /// `share` is used only if it sorts its frames.
    WindowFunction(const WindowRows& rows, const WindowCall& call, std::size_t share);

    /// For the next rows, which are `current` and stand at `places`.
    void compute(Batch& current, std::span<const RowPlace> places, Vector& out, GenerationContext& arena);
    /// After the store has changed.
    void restart();

    void report(MemoryReport& report) const {
        if (aggregate_) aggregate_->report(report);
    }

private:
    void rank(std::span<const RowPlace> places, Vector& out) const;
    void ntile(std::span<const RowPlace> places, Vector& out);
    void shift(Batch& current, std::span<const RowPlace> places, Vector& out, GenerationContext& arena);
    void over_frames(Batch& current, std::span<const RowPlace> places, Vector& out, GenerationContext& arena);
    void pick(const FramePieces& frame, std::optional<std::int64_t> nth, Vector& out, std::size_t row,
              GenerationContext& arena);

    // The rows that count are all of them, or with IGNORE NULLS those that have a value.
    void find_present_rows();
    std::size_t count_before(std::size_t position) const {
        return call_.ignores_nulls ? present_.count_below(position) : position;
    }
    /// Takes the value from the row that so many count before.
    void fetch(std::size_t index, Vector& out, std::size_t row, GenerationContext& arena);

    std::optional<std::int64_t> integer_argument(std::size_t which, Batch& current, std::size_t row) const;

    const WindowRows& rows_;
    const WindowCall& call_;
    std::vector<std::size_t> args_;
    FrameEdge frame_begin_;
    FrameEdge frame_end_;
    RowStore::Cursor cursor_;
    std::unique_ptr<FrameAggregate> aggregate_;
    CountedSet present_;
    bool has_found_present_ = false;
    /// ntile reads its argument once for each partition, at the first row where it is not NULL.
    std::optional<std::int64_t> tiles_;
    std::size_t first_tiled_ = 0;
};

}  // namespace sortie::engine
