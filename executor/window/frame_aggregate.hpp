#pragma once

#include "executor/runtime/operator.hpp"
#include "executor/window/window_rows.hpp"
#include "memory/generation_context.hpp"

namespace sortie::engine {

/// An aggregate over a frame that moves forward.
class FrameAggregate {
public:
    virtual ~FrameAggregate() = default;

    /// Sets out[row], with bytes from `arena`.
    virtual void compute(const FramePieces& frame, const RowPlace& place, Vector& out, std::size_t row,
                         GenerationContext& arena) = 0;
    /// For the rows from out[row] on, whose frames begin where the last one did, and end at `ends`. Returns
    /// how many it has computed, which may be none.
    virtual std::size_t extend(std::span<const std::size_t> /*ends*/, Vector& /*out*/, std::size_t /*row*/,
                               GenerationContext& /*arena*/) {
        return 0;
    }
    /// After the store has changed.
    virtual void restart() = 0;
    virtual void report(MemoryReport& /*report*/) const {}
};

/// Whether it needs its frame's values in their order: it is a percentile or mode, or has DISTINCT or ORDER
/// BY.
inline bool sorts_frames(const WindowCall& call) { return !call.call.order.empty(); }

/// For a call that does not.
std::unique_ptr<FrameAggregate> make_sliding_aggregate(const WindowRows& rows, const WindowCall& call);
/// For one that does.
std::unique_ptr<FrameAggregate> make_ranked_aggregate(const WindowRows& rows, const AggregateCall& call,
                                                      std::size_t share);

}  // namespace sortie::engine
