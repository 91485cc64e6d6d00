#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/calendar.hpp"
#include "types/type.hpp"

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
    /// The time's or zone's fields are in range, and there is such a day.
    bool is_valid = true;
};

/// Nothing if the text does not have the shape of a date.
std::optional<WrittenTime> read_time(std::string_view text, DateOrder order);

// `type` is date, timestamp or timestamptz.
std::int64_t datetime_of(const WrittenTime& time, Type type);
std::int64_t parse_datetime(std::string_view text, Type type);
void append_datetime(std::pmr::string& out, TypeId type, std::int64_t value);

/// HH:MM:SS, and a fraction if there is one. The hours may be above 23.
void append_clock(std::pmr::string& out, std::uint64_t microseconds);

}  // namespace sortie::engine
