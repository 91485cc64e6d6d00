#pragma once

#include <memory>
#include <span>

#include "memory/generation_context.hpp"
#include "planner/plan/plan.hpp"

namespace sortie::engine {

struct Environment;

using Arguments = std::span<const Vector* const>;

/// For the context of a few states. It starts small, since most states never grow.
inline constexpr BlockSizes kStateBlocks{kKiB, 8 * kKiB, 64 * kKiB};

/// The arithmetic of one aggregate. It holds no running total itself: that lies in a *state*, some
/// bytes that the caller keeps for each group, so a hash table can lay its groups' states side by side.
class Accumulator {
public:
    static constexpr std::size_t kStateAlignment = 8;

    virtual ~Accumulator() = default;

    /// A multiple of kStateAlignment.
    virtual std::size_t state_bytes() const = 0;
    /// A state that grows takes its memory from `memory`, and keeps it until destroy().
    virtual void start(std::byte* state, std::pmr::memory_resource& memory) const = 0;
    virtual void destroy(std::byte* state) const = 0;

    virtual void add(std::byte* state, Arguments args, Selection rows) const = 0;
    /// Adds the rows that `later` has seen. Not for string_agg, array_agg or mode.
    virtual void combine(std::byte* state, const std::byte* later) const = 0;

    /// Sets out[row], with bytes from `arena`. The state can go on afterwards.
    virtual void finish(const std::byte* state, Vector& out, std::size_t row,
                        GenerationContext& arena) const = 0;

    /// Running totals: adds `rows`, and sets out[row + i] when those before position ends[i] are in.
    virtual void add_and_finish(std::byte* state, Arguments args, Selection rows, Selection ends, Vector& out,
                                std::size_t row, GenerationContext& arena) const;

    // The same for many groups at once. The state of a row's group is at states[row] + offset.

    virtual void start_each(std::span<std::byte* const> states, std::size_t offset,
                            std::pmr::memory_resource& memory) const = 0;
    virtual void add_each(std::byte* const* states, std::size_t offset, Arguments args,
                          Selection rows) const = 0;
    /// Makes `out` their results. Those that are texts point into the states or the arena.
    virtual void finish_each(std::span<std::byte* const> states, std::size_t offset, Vector& out,
                             GenerationContext& arena) const = 0;

    // A state that can be combined can also be saved as bytes, to be merged into another later.

    /// Adds to sizes[row].
    virtual void measure_each(std::byte* const* states, std::size_t offset, std::size_t* sizes,
                              Selection rows) const = 0;
    /// These two move targets[row] or saved[row] past the state.
    virtual void save_each(std::byte* const* states, std::size_t offset, std::byte** targets,
                           Selection rows) const = 0;
    virtual void merge_each(std::byte* const* states, std::size_t offset, const std::byte** saved,
                            Selection rows) const = 0;
};

/// For any aggregate but the percentiles.
std::unique_ptr<Accumulator> make_accumulator(const AggregateCall& call, const Environment& environment);

/// One state and its memory, for callers that work on one group at a time.
class AggregateState {
public:
    AggregateState(const Accumulator& accumulator, std::pmr::memory_resource& memory);
    AggregateState(AggregateState&& other) noexcept;
    ~AggregateState();

    void restart();
    void add(Arguments args, Selection rows) { accumulator_.add(bytes_, args, rows); }
    void add_and_finish(Arguments args, Selection rows, Selection ends, Vector& out, std::size_t row,
                        GenerationContext& arena) {
        accumulator_.add_and_finish(bytes_, args, rows, ends, out, row, arena);
    }
    void combine(const AggregateState& later) { accumulator_.combine(bytes_, later.bytes_); }
    void finish(Vector& out, std::size_t row, GenerationContext& arena) const {
        accumulator_.finish(bytes_, out, row, arena);
    }

private:
    const Accumulator& accumulator_;
    std::pmr::memory_resource& memory_;
    std::byte* bytes_;
};

}  // namespace sortie::engine
