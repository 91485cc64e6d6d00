#pragma once

#include <cstdint>

namespace sortie::engine {

struct Interval {
    std::int64_t microseconds = 0;
    std::int32_t days = 0;
    std::int32_t months = 0;
};

/// Negative, zero or positive, taking a month as 30 days and a day as 24 hours.
int compare(Interval a, Interval b);

/// As order_prefix(Numeric).
std::uint64_t order_prefix(Interval value);

}  // namespace sortie::engine
