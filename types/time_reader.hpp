#pragma once

// Dates and times in the many ways that people write them.

#include <cstdint>
#include <optional>
#include <string_view>

#include "types/calendar.hpp"

namespace sortie::engine {

/// How to read 01/02/2024. PostgreSQL reads the month first.
enum class DateOrder : std::uint8_t { kMonthFirst, kDayFirst };

/// A date and time as written, not yet checked against the calendar.
struct WrittenTime {
    CivilDate date{};
    std::int64_t microseconds = 0;
    /// East of UTC, in microseconds.
    std::optional<std::int64_t> zone;
    bool has_time = false;
    bool has_short_year = false;
    /// Such as J2460387, 2024.077, GMT+2, a named zone or a time without colons, which in a file likely means
    /// something else.
    bool is_terse = false;
    /// The time's or zone's fields are in range, and there is such a day.
    bool is_valid = true;
    bool has_zone_out_of_range = false;
    /// It names a day such as "today", or a zone that we do not know. It is then not valid.
    bool has_named_day = false;
    std::string_view unknown_zone = {};
};

/// Nothing if the text does not have the shape of a date.
std::optional<WrittenTime> read_any_time(std::string_view text, DateOrder order);

}  // namespace sortie::engine
