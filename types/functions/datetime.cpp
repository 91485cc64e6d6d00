// Arithmetic on dates, timestamps and intervals, and ways of making them.

#include <cmath>

#include "types/ascii.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"

namespace sortie::engine {
namespace {

Int add_days(Int date, Int days) { return is_finite_date(date) ? checked_date(date + days) : date; }
Int interval_plus_time(Interval interval, Int time) { return add_interval(time, interval); }
Int time_minus_interval(Int time, Interval interval) { return add_interval(time, negate(interval)); }

Int days_between(Int a, Int b) {
    if (!is_finite_date(a) || !is_finite_date(b))
        fail(sqlstate::kDatetimeFieldOverflow, "cannot subtract infinite dates");
    return a - b;
}

// Each moves whole multiples of a unit up to the next, and gives the two one sign.
Interval justify_hours(Interval value) {
    const Int128 time = total_microseconds({value.microseconds, value.days});
    return checked_interval(time % kMicrosPerDay, time / kMicrosPerDay, value.months);
}

Interval justify_days(Interval value) {
    const Int days = Int{value.months} * kDaysPerMonth + value.days;
    return checked_interval(value.microseconds, days % kDaysPerMonth, days / kDaysPerMonth);
}

Interval justify_interval(Interval value) {
    const Int128 time = total_microseconds(value);
    const Int128 days = time / kMicrosPerDay;
    return checked_interval(time % kMicrosPerDay, days % kDaysPerMonth, days / kDaysPerMonth);
}

void require_finite_times(Int a, Int b) {
    if (is_finite_timestamp(a) && is_finite_timestamp(b)) return;
    fail(sqlstate::kFeatureNotSupported, "infinite intervals are not supported");
}

Interval time_between(Int a, Int b) {
    require_finite_times(a, b);
    return justify_hours(subtract(Interval{a}, Interval{b}));
}

/// Field by field, borrowing the length of the earlier time's month.
Interval age_between(Int later, Int earlier) {
    require_finite_times(later, earlier);
    if (later < earlier) return negate(age_between(earlier, later));
    const CivilDate to = to_civil(timestamp_to_date(later));
    const CivilDate from = to_civil(timestamp_to_date(earlier));
    const Int time = floor_modulo(later, kMicrosPerDay) - floor_modulo(earlier, kMicrosPerDay);
    const Int days = to.day - from.day - (time < 0);
    const Int months = (to.year - from.year) * 12 + to.month - from.month - (days < 0);
    return {floor_modulo(time, kMicrosPerDay),
            static_cast<std::int32_t>(days < 0 ? days + days_in_month(from.year, from.month) : days),
            static_cast<std::int32_t>(months)};
}

Int bin_time(Interval stride, Int time, Int origin) {
    if (!is_finite_timestamp(time)) return time;
    if (!is_finite_timestamp(origin)) fail(sqlstate::kDatetimeFieldOverflow, "origin out of range");
    if (stride.months != 0) {
        fail(sqlstate::kFeatureNotSupported,
             "timestamps cannot be binned into intervals containing months or years");
    }
    const Int128 length = total_microseconds(stride);
    if (length <= 0) fail(sqlstate::kDatetimeFieldOverflow, "stride must be greater than zero");
    const Int128 past = (Int128{time} - origin) % length;
    return checked_timestamp(time - (past < 0 ? past + length : past));
}

Int make_date(Int year, Int month, Int day) {
    const CivilDate date{year < 0 ? year + 1 : year, month, day};
    if (year == 0 || !is_valid(date)) {
        fail(sqlstate::kDatetimeFieldOverflow, "date field value out of range: {}-{:02}-{:02}", year, month,
             day);
    }
    return checked_date(to_days(date));
}

Int make_timestamp(Int year, Int month, Int day, Int hour, Int minute, double second) {
    const bool in_range =
        hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && second >= 0 && second <= 60;
    const Int time =
        in_range ? hour * kMicrosPerHour + minute * kMicrosPerMinute + std::llrint(second * kMicrosPerSecond)
                 : -1;
    if (time < 0 || time > kMicrosPerDay) {
        fail(sqlstate::kDatetimeFieldOverflow, "time field value out of range: {}:{:02}:{:02}", hour, minute,
             second);
    }
    return checked_timestamp(Int128{date_to_timestamp(make_date(year, month, day))} + time);
}

Interval make_interval(Int years, Int months, Int weeks, Int days, Int hours, Int minutes, double seconds) {
    Interval total = multiply(unit_length(TimeUnit::kSecond), seconds);
    for (const auto& [count, unit] : {std::pair{years, TimeUnit::kYear},
                                      {months, TimeUnit::kMonth},
                                      {weeks, TimeUnit::kWeek},
                                      {days, TimeUnit::kDay},
                                      {hours, TimeUnit::kHour},
                                      {minutes, TimeUnit::kMinute}}) {
        total = add(total, multiply(unit_length(unit), static_cast<double>(count)));
    }
    return total;
}

Int from_unix_seconds(double seconds) {
    if (std::isinf(seconds)) return seconds > 0 ? kTimestampInfinity : kTimestampMinusInfinity;
    if (!(std::fabs(seconds) < 1e15))
        fail(sqlstate::kDatetimeFieldOverflow, "timestamp out of range: \"{}\"", seconds);
    return checked_timestamp(
        static_cast<Int128>(std::rint((seconds + kUnixEpochDay * kSecondsPerDay) * kMicrosPerSecond)));
}

Int transaction_start(const Invocation& call) { return call.environment.transaction_start; }
Int local_start(const Invocation& call) { return call.environment.zone.to_local(transaction_start(call)); }

Int add_in_zone(const Invocation& call, Int instant, Interval step) {
    return call.environment.zone.add(instant, step);
}

Int make_instant(const Invocation& call, Int year, Int month, Int day, Int hour, Int minute, double second) {
    return call.environment.zone.to_instant(make_timestamp(year, month, day, hour, minute, second));
}

}  // namespace

std::span<const Overload> datetime_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<add_days>("+", {kDate, kInteger}, kDate),
        overload("+", {kInteger, kDate}, kDate, [](Int days, Int date) { return add_days(date, days); }),
        overload("-", {kDate, kInteger}, kDate, [](Int date, Int days) { return add_days(date, -days); }),
        overload<days_between>("-", {kDate, kDate}, kInteger),
        overload("+", {kDate, kInterval}, kTimestamp,
                 [](Int date, Interval step) { return add_interval(date_to_timestamp(date), step); }),
        overload("+", {kInterval, kDate}, kTimestamp,
                 [](Interval step, Int date) { return add_interval(date_to_timestamp(date), step); }),
        overload("-", {kDate, kInterval}, kTimestamp,
                 [](Int date, Interval step) { return time_minus_interval(date_to_timestamp(date), step); }),
        overload<add_interval>("+", {kTimestamp, kInterval}, kTimestamp),
        overload<add_in_zone>("+", {kTimestamptz, kInterval}, kTimestamptz).reading_zone(),
        overload<interval_plus_time>("+", {kInterval, kTimestamp}, kTimestamp),
        overload("+", {kInterval, kTimestamptz}, kTimestamptz,
                 [](const Invocation& call, Interval step, Int instant) {
                     return add_in_zone(call, instant, step);
                 })
            .reading_zone(),
        overload<time_minus_interval>("-", {kTimestamp, kInterval}, kTimestamp),
        overload("-", {kTimestamptz, kInterval}, kTimestamptz,
                 [](const Invocation& call, Int instant, Interval step) {
                     return add_in_zone(call, instant, negate(step));
                 })
            .reading_zone(),
        overload<time_between>("-", {kTimestamp, kTimestamp}, kInterval),
        overload<time_between>("-", {kTimestamptz, kTimestamptz}, kInterval),
        overload("+", {kInterval, kInterval}, kInterval, [](Interval a, Interval b) { return add(a, b); }),
        overload("-", {kInterval, kInterval}, kInterval,
                 [](Interval a, Interval b) { return subtract(a, b); }),
        overload("-", {kInterval}, kInterval, [](Interval a) { return negate(a); }),
        overload("*", {kInterval, kDouble}, kInterval,
                 [](Interval a, double factor) { return multiply(a, factor); }),
        overload("*", {kDouble, kInterval}, kInterval,
                 [](double factor, Interval a) { return multiply(a, factor); }),
        overload("/", {kInterval, kDouble}, kInterval,
                 [](Interval a, double divisor) { return divide(a, divisor); }),
        overload<justify_hours>("justify_hours", {kInterval}, kInterval),
        overload<justify_days>("justify_days", {kInterval}, kInterval),
        overload<justify_interval>("justify_interval", {kInterval}, kInterval),
        overload<age_between>("age", {kTimestamp, kTimestamp}, kInterval),
        overload("age", {kTimestamptz, kTimestamptz}, kInterval,
                 [](const Invocation& call, Int later, Int earlier) {
                     return age_between(call.environment.zone.to_local(later),
                                        call.environment.zone.to_local(earlier));
                 })
            .reading_zone(),
        overload("age", {kTimestamptz}, kInterval,
                 [](const Invocation& call, Int time) {
                     return age_between(date_to_timestamp(timestamp_to_date(local_start(call))),
                                        call.environment.zone.to_local(time));
                 })
            .with(Volatility::kStable),
        overload<bin_time>("date_bin", {kInterval, kTimestamp, kTimestamp}, kTimestamp),
        overload<bin_time>("date_bin", {kInterval, kTimestamptz, kTimestamptz}, kTimestamptz),
        overload<is_finite_date>("isfinite", {kDate}, kBoolean),
        overload<is_finite_timestamp>("isfinite", {kTimestamp}, kBoolean),
        overload<is_finite_timestamp>("isfinite", {kTimestamptz}, kBoolean),
        overload("isfinite", {kInterval}, kBoolean, [](Interval) { return true; }),
        overload<make_date>("make_date", {kInteger, kInteger, kInteger}, kDate),
        overload<make_timestamp>("make_timestamp",
                                 {kInteger, kInteger, kInteger, kInteger, kInteger, kDouble}, kTimestamp),
        overload<make_instant>("make_timestamptz",
                               {kInteger, kInteger, kInteger, kInteger, kInteger, kDouble}, kTimestamptz)
            .reading_zone(),
        overload("make_timestamptz", {kInteger, kInteger, kInteger, kInteger, kInteger, kDouble, kText},
                 kTimestamptz,
                 [](Int year, Int month, Int day, Int hour, Int minute, double second, Text zone) {
                     const Int local = make_timestamp(year, month, day, hour, minute, second);
                     // Here alone, a bare offset lies east.
                     return zone.starts_with('+') || zone.starts_with('-')
                                ? TimeZone::named(zone).to_local(local)
                                : TimeZone::named(zone).to_instant(local);
                 }),
        overload("make_time", {kInteger, kInteger, kDouble}, kTime,
                 [](Int hour, Int minute, double second) {
                     return make_timestamp(2000, 1, 1, hour, minute, second);
                 }),
        overload<make_interval>("make_interval",
                                {kInteger, kInteger, kInteger, kInteger, kInteger, kInteger, kDouble},
                                kInterval),
        overload<from_unix_seconds>("to_timestamp", {kDouble}, kTimestamptz),
        overload<transaction_start>("now", {}, kTimestamptz).with(Volatility::kStable),
        overload<transaction_start>("transaction_timestamp", {}, kTimestamptz).with(Volatility::kStable),
        overload<transaction_start>("current_timestamp", {}, kTimestamptz).with(Volatility::kStable),
        overload<local_start>("localtimestamp", {}, kTimestamp).with(Volatility::kStable),
        overload("current_date", {}, kDate,
                 [](const Invocation& call) { return timestamp_to_date(local_start(call)); })
            .with(Volatility::kStable),
    };
    return kTable;
}

}  // namespace sortie::engine
