#pragma once

// Kernels for numerics that are held as 64-bit coefficients. Each returns false, having done no harm, if an
// argument is not narrow or some result would not be. The general kernel then gives the same exact answers.

#include "types/function.hpp"

namespace sortie::engine {

bool add_narrow(const Invocation& call);
bool subtract_narrow(const Invocation& call);
bool multiply_narrow(const Invocation& call);

/// What brings the coefficients of two narrow vectors to the larger of their scales.
struct CommonScale {
    std::int64_t left_factor;
    std::int64_t right_factor;
    std::uint8_t scale;
};

/// Nothing unless both are narrow, and the factors are too.
std::optional<CommonScale> common_scale(const Vector& left, const Vector& right);

}  // namespace sortie::engine
