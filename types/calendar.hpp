#pragma once

// Dates and timestamps in the proleptic Gregorian calendar, counted from 2000-01-01.

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "types/interval.hpp"

namespace sortie::engine {

inline constexpr std::int64_t kMicrosPerSecond = 1'000'000;
inline constexpr std::int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr std::int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr std::int64_t kMicrosPerDay = 24 * kMicrosPerHour;
inline constexpr std::int64_t kSecondsPerDay = kMicrosPerDay / kMicrosPerSecond;
/// 1970-01-01, as a date and as a timestamp.
inline constexpr std::int64_t kUnixEpochDay = -10'957;
inline constexpr std::int64_t kUnixEpochMicros = kUnixEpochDay * kMicrosPerDay;
/// The Julian day of 2000-01-01.
inline constexpr std::int64_t kJulianDayOfEpoch = 2'451'545;

inline constexpr std::int64_t kDateInfinity = std::numeric_limits<std::int32_t>::max();
inline constexpr std::int64_t kDateMinusInfinity = std::numeric_limits<std::int32_t>::min();
inline constexpr std::int64_t kTimestampInfinity = std::numeric_limits<std::int64_t>::max();
inline constexpr std::int64_t kTimestampMinusInfinity = std::numeric_limits<std::int64_t>::min();

inline constexpr std::array<std::string_view, 12> kMonthNames{
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};
inline constexpr std::array<std::string_view, 7> kWeekdayNames{"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                               "Thursday", "Friday", "Saturday"};

constexpr bool is_finite_date(std::int64_t date) {
    return date != kDateInfinity && date != kDateMinusInfinity;
}
constexpr bool is_finite_timestamp(std::int64_t time) {
    return time != kTimestampInfinity && time != kTimestampMinusInfinity;
}

/// For a positive divisor.
constexpr std::int64_t floor_divide(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0); }
constexpr std::int64_t floor_modulo(std::int64_t a, std::int64_t b) { return a % b + (a % b < 0 ? b : 0); }

/// The year 0 is 1 BC.
struct CivilDate {
    std::int64_t year;
    std::int64_t month;
    std::int64_t day;
};

std::int64_t to_days(CivilDate date);
CivilDate to_civil(std::int64_t days);
std::int64_t days_in_month(std::int64_t year, std::int64_t month);
bool is_valid(CivilDate date);
/// 0 is Sunday.
inline std::int64_t weekday(std::int64_t days) { return floor_modulo(days + 6, 7); }

/// Counted from 1.
std::int64_t day_of_year(std::int64_t days);

/// A week starts on Monday, which is day 1, and belongs to the year of its Thursday.
struct IsoWeekDate {
    std::int64_t year;
    std::int64_t week;
    std::int64_t day;
};

IsoWeekDate to_iso_week(std::int64_t days);

/// These throw 22008 outside PostgreSQL's range.
std::int64_t checked_date(std::int64_t days);
std::int64_t checked_timestamp(Int128 microseconds);
std::int64_t date_to_timestamp(std::int64_t date);
std::int64_t add_interval(std::int64_t timestamp, Interval interval);

std::int64_t timestamp_to_date(std::int64_t timestamp);
/// To `digits` after the seconds' point; a negative count leaves it alone.
std::int64_t round_microseconds(std::int64_t microseconds, int digits);

enum class TimeUnit : std::uint8_t {
    kMicrosecond,
    kMillisecond,
    kSecond,
    kMinute,
    kHour,
    kDay,
    kWeek,
    kMonth,
    kQuarter,
    kYear,
    kDecade,
    kCentury,
    kMillennium,
};

/// From any of its spellings, in lower case.
std::optional<TimeUnit> find_time_unit(std::string_view name);
/// One of the unit. Exactly one field is not zero.
Interval unit_length(TimeUnit unit);

}  // namespace sortie::engine
