#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/time_reader.hpp"
#include "types/time_zone.hpp"
#include "types/type.hpp"

namespace sortie::engine {

/// Nothing if the text does not have the shape of a date.
std::optional<WrittenTime> read_time(std::string_view text, DateOrder order);

// `type` is date, timestamp or timestamptz. Only the last needs the zone.
std::int64_t datetime_of(const WrittenTime& time, Type type, const TimeZone& zone);
std::int64_t parse_datetime(std::string_view text, Type type, const TimeZone& zone);
void append_datetime(std::pmr::string& out, TypeId type, std::int64_t value, const TimeZone& zone);

std::int64_t parse_time_of_day(std::string_view text, Type type);

/// HH:MM:SS, and a fraction if there is one. The hours may be above 23.
void append_clock(std::pmr::string& out, std::uint64_t microseconds);

}  // namespace sortie::engine
