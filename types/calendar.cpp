#include "types/calendar.hpp"

#include <algorithm>

#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

// The calendar repeats every 400 years. Counting years from March puts the leap day last.
constexpr std::int64_t kDaysPerEra = 146'097;
constexpr std::int64_t kDaysBeforeMarch = 60;

constexpr std::int64_t kFirstDay = -kJulianDayOfEpoch;  // 4714-11-24 BC
constexpr std::int64_t kEndOfDates = 2'145'031'949;     // 5874898-01-01
constexpr std::int64_t kEndOfTimestamps = 106'751'983;  // 294277-01-01

struct UnitDefinition {
    std::string_view spellings;
    Interval length;
};
constexpr std::array<UnitDefinition, 13> kTimeUnits{{
    {"microsecond microseconds us usec usecs", {1}},
    {"millisecond milliseconds ms msec msecs", {1000}},
    {"second seconds s sec secs", {kMicrosPerSecond}},
    {"minute minutes m min mins", {kMicrosPerMinute}},
    {"hour hours h hr hrs", {kMicrosPerHour}},
    {"day days d", {0, 1}},
    {"week weeks w", {0, 7}},
    {"month months mon mons", {0, 0, 1}},
    {"quarter qtr", {0, 0, 3}},
    {"year years y yr yrs", {0, 0, 12}},
    {"decade decades dec decs", {0, 0, 120}},
    {"century centuries c cent", {0, 0, 1200}},
    {"millennium millennia millenniums mil mils", {0, 0, 12000}},
}};

}  // namespace

std::int64_t to_days(CivilDate date) {
    const std::int64_t years = date.year - 2000 - (date.month <= 2);
    const std::int64_t year_of_era = floor_modulo(years, 400);
    const std::int64_t day_from_march = (153 * ((date.month + 9) % 12) + 2) / 5 + date.day - 1;
    return floor_divide(years, 400) * kDaysPerEra + year_of_era * 365 + year_of_era / 4 - year_of_era / 100 +
           day_from_march + kDaysBeforeMarch;
}

CivilDate to_civil(std::int64_t days) {
    days -= kDaysBeforeMarch;
    const std::int64_t day_of_era = floor_modulo(days, kDaysPerEra);
    const std::int64_t century = (4 * day_of_era + 3) / kDaysPerEra;
    const std::int64_t day_of_century = day_of_era - century * 36'524;
    const std::int64_t year = (4 * day_of_century + 3) / 1461;
    const std::int64_t day_from_march = day_of_century - year * 1461 / 4;
    const std::int64_t months = (5 * day_from_march + 2) / 153;
    return {2000 + floor_divide(days, kDaysPerEra) * 400 + century * 100 + year + (months >= 10),
            (months + 2) % 12 + 1, day_from_march - (153 * months + 2) / 5 + 1};
}

std::int64_t days_in_month(std::int64_t year, std::int64_t month) {
    if (month == 2) return 28 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
    return 30 + (month + month / 8) % 2;
}

bool is_valid(CivilDate date) {
    return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           date.day <= days_in_month(date.year, date.month);
}

std::int64_t day_of_year(std::int64_t days) { return days - to_days({to_civil(days).year, 1, 1}) + 1; }

IsoWeekDate to_iso_week(std::int64_t days) {
    const std::int64_t day = (weekday(days) + 6) % 7 + 1;
    const std::int64_t thursday = days - day + 4;
    return {to_civil(thursday).year, (day_of_year(thursday) + 6) / 7, day};
}

std::int64_t checked_date(std::int64_t days) {
    if (days < kFirstDay || days >= kEndOfDates) fail(sqlstate::kDatetimeFieldOverflow, "date out of range");
    return days;
}

std::int64_t checked_timestamp(Int128 microseconds) {
    if (microseconds < kFirstDay * kMicrosPerDay || microseconds >= kEndOfTimestamps * kMicrosPerDay) {
        fail(sqlstate::kDatetimeFieldOverflow, "timestamp out of range");
    }
    return static_cast<std::int64_t>(microseconds);
}

std::int64_t date_to_timestamp(std::int64_t date) {
    if (!is_finite_date(date)) return date > 0 ? kTimestampInfinity : kTimestampMinusInfinity;
    return checked_timestamp(Int128{date} * kMicrosPerDay);
}

std::int64_t timestamp_to_date(std::int64_t timestamp) {
    if (!is_finite_timestamp(timestamp)) return timestamp > 0 ? kDateInfinity : kDateMinusInfinity;
    return floor_divide(timestamp, kMicrosPerDay);
}

std::int64_t add_interval(std::int64_t timestamp, Interval interval) {
    if (!is_finite_timestamp(timestamp)) return timestamp;
    Int128 days = interval.days;
    if (interval.months != 0) {
        const std::int64_t today = timestamp_to_date(timestamp);
        const CivilDate from = to_civil(today);
        const std::int64_t months = from.year * 12 + from.month - 1 + interval.months;
        const std::int64_t year = floor_divide(months, 12);
        const std::int64_t month = floor_modulo(months, 12) + 1;
        days += to_days({year, month, std::min(from.day, days_in_month(year, month))}) - today;
    }
    return checked_timestamp(timestamp + days * kMicrosPerDay + interval.microseconds);
}

std::int64_t round_microseconds(std::int64_t microseconds, int digits) {
    if (digits < 0 || digits >= 6 || !is_finite_timestamp(microseconds)) return microseconds;
    const Int128 unit = power_of_ten(6 - digits);
    return static_cast<std::int64_t>((microseconds + (microseconds < 0 ? -unit : unit) / 2) / unit * unit);
}

std::optional<TimeUnit> find_time_unit(std::string_view name) {
    for (std::size_t i = 0; i < kTimeUnits.size(); ++i) {
        if (is_among(name, kTimeUnits[i].spellings)) return static_cast<TimeUnit>(i);
    }
    return {};
}

Interval unit_length(TimeUnit unit) { return kTimeUnits[static_cast<std::size_t>(unit)].length; }

}  // namespace sortie::engine
