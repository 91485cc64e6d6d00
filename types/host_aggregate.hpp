#pragma once

#include "types/function.hpp"

namespace sortie::engine {

/// An aggregate of the host's. It outlives every plan that points to it.
class HostAggregate {
public:
    using Arguments = std::span<const Vector* const>;

    /// What values are read and written with.
    struct Surroundings {
        Context& context;
        const TimeZone& zone;
    };

    /// Zeroed bytes are the state of no rows. The state of a row is at states[row] + offset, or, if `states`
    /// has just one, there for all.
    virtual void add(std::span<std::byte* const> states, std::size_t offset, Arguments args, Selection rows,
                     Surroundings surroundings) const = 0;
    /// Only if it can_combine.
    virtual void combine(std::byte* state, const std::byte* other) const = 0;
    virtual void finish(std::byte* state, Vector& out, std::size_t row, GenerationContext& arena,
                        const TimeZone& zone) const = 0;
    virtual void destroy(std::byte* state) const noexcept = 0;

    std::string name;
    std::vector<Type> parameters;
    Type result;
    std::size_t state_bytes = 0;
    /// Its states are then plain bytes, and any thread may work on one.
    bool can_combine = false;
    /// Takes no argument, and gives its result for no rows.
    Function of_no_rows;

protected:
    ~HostAggregate() = default;
};

}  // namespace sortie::engine
