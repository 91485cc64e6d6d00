#pragma once

#include "planner/plan/plan.hpp"

namespace sortie::engine {

/// What a plan tells about the digits after the point, in numerics that were not declared with a scale.
struct NumericScale {
    /// Where two meet, the later of these prevails.
    enum class Kind : std::uint8_t {
        kBounded,
        kUnknown,
        kRounded,  // a quotient, root or the like, which SQL itself cuts off somewhere
    };

    Kind kind = Kind::kUnknown;
    /// For kBounded: no value has more.
    int digits = 0;
};

/// For each column of the result, or its elements. Empty if none is a numeric.
std::vector<NumericScale> result_scales(const Query& query);

}  // namespace sortie::engine
