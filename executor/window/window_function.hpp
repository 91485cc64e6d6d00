#pragma once

#include "executor/window/sliding_aggregate.hpp"

namespace sortie::engine {

/// One call of a Window node, computed over the rows in its store.
class WindowFunction {
public:
    /// `columns` are the store's.
    WindowFunction(const Window& window, const WindowCall& call, std::span<const ColumnId> columns,
                   RowStore& store, Environment& environment);

    /// For the next rows, which are `current` and stand at `places`.
    void compute(Batch& current, std::span<const RowPlace> places, Vector& out, GenerationContext& arena);
    /// After the store has changed.
    void restart();

private:
    void rank(std::span<const RowPlace> places, Vector& out) const;
    void ntile(Batch& current, std::span<const RowPlace> places, Vector& out);
    void shift(Batch& current, std::span<const RowPlace> places, Vector& out, GenerationContext& arena);
    void over_frames(Batch& current, std::span<const RowPlace> places, Vector& out, GenerationContext& arena);
    void fetch(std::size_t position, Vector& out, std::size_t row, GenerationContext& arena);
    std::optional<std::int64_t> integer_argument(std::size_t which, Batch& current, std::size_t row) const;

    WindowKind kind_;
    std::vector<std::size_t> args_;
    FrameEdge frame_begin_;
    FrameEdge frame_end_;
    RowStore::Cursor cursor_;
    std::optional<SlidingAggregate> aggregate_;
    /// ntile reads its argument once for each partition, at the first row where it is not NULL.
    std::optional<std::int64_t> tiles_;
    std::size_t first_tiled_ = 0;
};

}  // namespace sortie::engine
