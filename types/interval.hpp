#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "types/numeric.hpp"

namespace sortie::engine {

struct Interval {
    std::int64_t microseconds = 0;
    std::int32_t days = 0;
    std::int32_t months = 0;
};

/// What a month counts as, where it must be a number of days.
inline constexpr int kDaysPerMonth = 30;

/// In microseconds, taking a month as 30 days and a day as 24 hours. Intervals compare by this.
Int128 total_microseconds(Interval value);

/// Negative, zero or positive.
int compare(Interval a, Interval b);

/// As order_prefix(Numeric).
std::uint64_t order_prefix(Interval value);

// These throw 22008 on overflow. Fractions of months and days are carried down as in PostgreSQL.

Interval checked_interval(Int128 microseconds, Int128 days, Int128 months);
Interval negate(Interval value);
Interval add(Interval a, Interval b);
Interval subtract(Interval a, Interval b);
Interval multiply(Interval value, double factor);
Interval divide(Interval value, double divisor);

/// A number without a unit counts in `bare_unit`.
Interval parse_interval(std::string_view text, std::string_view bare_unit = "second");
void append_interval(std::pmr::string& out, Interval value);

}  // namespace sortie::engine
