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
    void add(NarrowNumeric value) {
        const std::uint64_t low = limbs_[0] + static_cast<std::uint64_t>(value.coefficient);
        // The other limbs change only if the carry is not the one that the sign's extension cancels.
        if (value.scale != scale_ || (low < limbs_[0]) != (value.coefficient < 0)) [[unlikely]]
            return add(Numeric{value.coefficient, value.scale});
        limbs_[0] = low;
    }
    void add_square(Numeric value);
    void combine(const NumericSum& other);

    bool is_narrow() const {
        const auto sign = static_cast<std::uint64_t>(as_narrow().coefficient >> 63);
        return ((limbs_[1] ^ sign) | (limbs_[2] ^ sign) | (limbs_[3] ^ sign) | (limbs_[4] ^ sign) |
                (limbs_[5] ^ sign)) == 0 &&
               scale_ <= kMaxNumericScale && !has_plus_infinity_ && !has_minus_infinity_;
    }
    NarrowNumeric as_narrow() const {
        return {static_cast<std::int64_t>(limbs_[0]), static_cast<std::uint8_t>(scale_)};
    }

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

    std::int16_t scale_ = 0;
    bool has_plus_infinity_ = false;  // a NaN sets both
    bool has_minus_infinity_ = false;
    /// Two's complement, least significant first. Last, so that what most additions touch lies together.
    std::array<std::uint64_t, 6> limbs_{};
};

}  // namespace sortie::engine
