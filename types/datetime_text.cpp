#include "types/datetime_text.hpp"

#include <charconv>

#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

/// Exactly "YYYY-MM-DD" or "YYYY-MM-DD HH:MM:SS", which is what loads mostly hold.
std::optional<WrittenTime> read_iso_time(std::string_view text) {
    if ((text.size() != 10 && text.size() != 19) || text[4] != '-' || text[7] != '-') return {};
    bool all_digits = true;
    const auto pair = [&](std::size_t at) -> std::int64_t {
        all_digits &= is_digit(text[at]) && is_digit(text[at + 1]);
        return (text[at] - '0') * 10 + (text[at + 1] - '0');
    };
    WrittenTime time{.date = {pair(0) * 100 + pair(2), pair(5), pair(8)}, .has_time = text.size() == 19};
    if (time.has_time) {
        const std::int64_t hour = pair(11), minute = pair(14), second = pair(17);
        if (text[10] != ' ' || text[13] != ':' || text[16] != ':' || hour > 23 || minute > 59 || second > 59)
            return {};
        time.microseconds = ((hour * 60 + minute) * 60 + second) * kMicrosPerSecond;
    }
    if (!all_digits || time.date.year == 0 || !is_valid(time.date)) return {};
    return time;
}

std::int64_t parse_special_time(std::string_view text, Type type) {
    const std::string word = to_lower(trim_spaces(text));
    if (word == "infinity" || word == "+infinity") return kTimestampInfinity;
    if (word == "-infinity") return kTimestampMinusInfinity;
    if (word == "epoch") return kUnixEpochMicros;
    fail(sqlstate::kInvalidDatetimeFormat, "invalid input syntax for type {}: \"{}\"",
         type.id == TypeId::kTimestamp ? "timestamp" : type_name(type.id), text);
}

[[noreturn]] void fail_invalid_time(const WrittenTime& time, std::string_view text) {
    if (time.has_named_day) {
        throw Error(sqlstate::kFeatureNotSupported,
                    fmt::format("\"{}\" as a date or time is not supported", text), {},
                    "Use now() or current_date.");
    }
    if (time.unknown_zone.find('/') != std::string_view::npos)
        fail(sqlstate::kInvalidParameterValue, "time zone \"{}\" not recognized",
             to_lower(time.unknown_zone));
    if (!time.unknown_zone.empty()) {
        throw Error(sqlstate::kFeatureNotSupported,
                    fmt::format("the time zone abbreviation {} is not supported", time.unknown_zone), {},
                    "Give the place, as in Europe/Berlin, or the offset, as in +01:00.");
    }
    if (time.has_zone_out_of_range)
        fail(sqlstate::kInvalidTimeZoneDisplacement, "time zone displacement out of range: \"{}\"", text);
    fail(sqlstate::kDatetimeFieldOverflow, "date/time field value out of range: \"{}\"", text);
}

void append_pair(std::pmr::string& out, char before, std::uint64_t value) {
    const std::array<char, 3> text{before, static_cast<char>('0' + value / 10),
                                   static_cast<char>('0' + value % 10)};
    out.append(text.data(), text.size());
}

/// "YYYY-MM-DD HH:MM:SS" in one piece, which is what exports mostly hold.
void append_iso_time(std::pmr::string& out, CivilDate date, std::int64_t seconds) {
    char text[] = "0000-00-00 00:00:00";
    const auto pair = [&](std::size_t at, std::int64_t value) {
        const auto small = static_cast<std::uint8_t>(value);
        text[at] = static_cast<char>('0' + small / 10);
        text[at + 1] = static_cast<char>('0' + small % 10);
    };
    pair(0, date.year / 100);
    pair(2, date.year % 100);
    pair(5, date.month);
    pair(8, date.day);
    pair(11, seconds / 3600);
    pair(14, seconds / 60 % 60);
    pair(17, seconds % 60);
    out.append(text, sizeof text - 1);
}

void append_padded(std::pmr::string& out, std::uint64_t value, std::size_t width) {
    std::array<char, 20> text;
    const auto size =
        static_cast<std::size_t>(std::to_chars(text.begin(), text.end(), value).ptr - text.data());
    if (size < width) out.append(width - size, '0');
    out.append(text.data(), size);
}

}  // namespace

std::optional<WrittenTime> read_time(std::string_view text, DateOrder order) {
    if (const auto time = read_iso_time(text)) return time;
    return read_any_time(text, order);
}

std::int64_t datetime_of(const WrittenTime& time, Type type, const TimeZone& zone) {
    const std::int64_t days = to_days(time.date);
    if (type.id == TypeId::kDate) return checked_date(days);
    Int128 value = Int128{days} * kMicrosPerDay + time.microseconds;
    if (type.id == TypeId::kTimestamptz)
        value -= time.zone ? *time.zone : zone.offset_of_local(checked_timestamp(value));
    return round_microseconds(checked_timestamp(value), type.precision);
}

std::int64_t parse_time_of_day(std::string_view text, Type type) {
    const std::string on_any_day = "2000-01-01 " + std::string(text);
    std::optional<WrittenTime> time = read_time(text, DateOrder::kMonthFirst);
    if (!time || (!time->has_time && !time->has_named_day))
        time = read_time(on_any_day, DateOrder::kMonthFirst);
    if (time && !time->is_valid) fail_invalid_time(*time, text);
    if (!time || !time->has_time)
        fail(sqlstate::kInvalidDatetimeFormat, "invalid input syntax for type time: \"{}\"", text);
    return round_microseconds(time->microseconds, type.precision);
}

std::int64_t parse_datetime(std::string_view text, Type type, const TimeZone& zone) {
    const auto time = read_time(text, DateOrder::kMonthFirst);
    if (!time) {
        const std::int64_t special = parse_special_time(text, type);
        return type.id == TypeId::kDate ? timestamp_to_date(special) : special;
    }
    if (!time->is_valid) fail_invalid_time(*time, text);
    return datetime_of(*time, type, zone);
}

void append_clock(std::pmr::string& out, std::uint64_t microseconds) {
    const std::uint64_t seconds = microseconds / kMicrosPerSecond;
    append_padded(out, seconds / 3600, 2);
    append_pair(out, ':', seconds / 60 % 60);
    append_pair(out, ':', seconds % 60);
    if (microseconds % kMicrosPerSecond == 0) return;
    out += '.';
    append_padded(out, microseconds % kMicrosPerSecond, 6);
    while (out.back() == '0') out.pop_back();
}

void append_datetime(std::pmr::string& out, TypeId type, std::int64_t value, const TimeZone& zone) {
    const std::int64_t offset = type == TypeId::kTimestamptz ? zone.offset_at(value) : 0;
    if (__builtin_add_overflow(value, offset, &value))
        fail(sqlstate::kDatetimeFieldOverflow, "timestamp out of range");
    const std::int64_t days = type == TypeId::kDate ? value : timestamp_to_date(value);
    if (!is_finite_date(days)) {
        out += value > 0 ? "infinity" : "-infinity";
        return;
    }
    const CivilDate date = to_civil(days);
    if (type == TypeId::kTimestamp && date.year > 0 && date.year <= 9999 && value % kMicrosPerSecond == 0)
        return append_iso_time(out, date, floor_modulo(value, kMicrosPerDay) / kMicrosPerSecond);
    append_padded(out, static_cast<std::uint64_t>(date.year > 0 ? date.year : 1 - date.year), 4);
    append_pair(out, '-', static_cast<std::uint64_t>(date.month));
    append_pair(out, '-', static_cast<std::uint64_t>(date.day));
    if (type != TypeId::kDate) {
        out += ' ';
        append_clock(out, static_cast<std::uint64_t>(floor_modulo(value, kMicrosPerDay)));
    }
    if (type == TypeId::kTimestamptz) out += offset == 0 ? "+00" : offset_text(offset);
    if (date.year <= 0) out += " BC";
}

}  // namespace sortie::engine
