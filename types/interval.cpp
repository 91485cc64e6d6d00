#include "types/interval.hpp"

#include <algorithm>
#include <cmath>

#include "types/datetime_text.hpp"
#include "types/failure.hpp"
#include "types/number_checks.hpp"
#include "types/ordering.hpp"

namespace sortie::engine {
namespace {

[[noreturn]] void fail_interval_range() { fail(sqlstate::kDatetimeFieldOverflow, "interval out of range"); }

/// From fields that have fractions: that of the months becomes days, and that of the days time.
Interval carry_fractions(double microseconds, double days, double months) {
    const auto to_micro = [](double value) { return std::rint(value * 1e6) / 1e6; };
    const double month_days = to_micro((months - std::trunc(months)) * kDaysPerMonth);
    const double seconds =
        to_micro((days - std::trunc(days) + month_days - std::trunc(month_days)) * kSecondsPerDay);
    const double time = std::rint(microseconds + std::fmod(seconds, kSecondsPerDay) * kMicrosPerSecond);
    const double whole_days =
        std::trunc(days) + std::trunc(month_days) + std::trunc(seconds / kSecondsPerDay);
    if (!(std::fabs(time) + std::fabs(whole_days) + std::fabs(months) < 1e20)) fail_interval_range();
    return checked_interval(static_cast<Int128>(time), static_cast<Int128>(whole_days),
                            static_cast<Int128>(months));
}

}  // namespace

Interval checked_interval(Int128 microseconds, Int128 days, Int128 months) {
    const Interval result{static_cast<std::int64_t>(microseconds), static_cast<std::int32_t>(days),
                          static_cast<std::int32_t>(months)};
    if (result.microseconds != microseconds || result.days != days || result.months != months)
        fail_interval_range();
    return result;
}

Int128 total_microseconds(Interval value) {
    return Int128{std::int64_t{value.months} * kDaysPerMonth + value.days} * kMicrosPerDay +
           value.microseconds;
}

int compare(Interval a, Interval b) {
    const Int128 difference = total_microseconds(a) - total_microseconds(b);
    return (difference > 0) - (difference < 0);
}

// Exact up to 146,000 years either way; longer ones share the two ends.
std::uint64_t order_prefix(Interval value) {
    constexpr Int128 kEnd = kTimestampInfinity;
    return order_prefix(static_cast<std::int64_t>(std::clamp(total_microseconds(value) * 2, -kEnd, kEnd)));
}

Interval negate(Interval value) { return subtract({}, value); }

Interval add(Interval a, Interval b) {
    return checked_interval(Int128{a.microseconds} + b.microseconds, Int128{a.days} + b.days,
                            Int128{a.months} + b.months);
}

Interval subtract(Interval a, Interval b) {
    return checked_interval(Int128{a.microseconds} - b.microseconds, Int128{a.days} - b.days,
                            Int128{a.months} - b.months);
}

Interval multiply(Interval value, double factor) {
    return carry_fractions(static_cast<double>(value.microseconds) * factor, value.days * factor,
                           value.months * factor);
}

Interval divide(Interval value, double divisor) {
    if (divisor == 0) fail_division_by_zero();
    return carry_fractions(static_cast<double>(value.microseconds) / divisor, value.days / divisor,
                           value.months / divisor);
}

}  // namespace sortie::engine
