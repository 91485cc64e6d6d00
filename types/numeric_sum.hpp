#pragma once

#include <array>
#include <cstdint>

#include "types/numeric.hpp"

namespace sortie::engine {

struct WideDecimal;

/// An exact running sum with room for 115 digits, so that only a final result can be too large.
/// It is trivially copyable, and all zero bytes are an empty sum.
class NumericSum {
public:
    void add(Numeric value);
    void add(Int128 value);
    void add_square(Numeric value);
    void combine(const NumericSum& other);

    Numeric sum() const;
    /// `count` is at least 1.
    Numeric average(std::int64_t count) const;
    /// Of `count` values with this sum and `squares`: at least 1, or 2 for a sample.
    Numeric variance(const NumericSum& squares, std::int64_t count, bool sample) const;
    Numeric standard_deviation(const NumericSum& squares, std::int64_t count, bool sample) const;

private:
    WideDecimal widen() const;
    void add(const WideDecimal& value);
    WideDecimal wide_variance(const NumericSum& squares, std::int64_t count, bool sample) const;

    std::array<std::uint64_t, 6> limbs_{};  // two's complement, least significant first
    std::int16_t scale_ = 0;
    bool has_plus_infinity_ = false;  // a NaN sets both
    bool has_minus_infinity_ = false;
};

}  // namespace sortie::engine
