#include "types/ascii.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"

namespace sortie::engine {
namespace {

/// Writes the field that `pattern` starts with, and returns its length; 0 if there is none.
std::size_t write_time_field(TextBuffer& out, Text pattern, Int timestamp, bool padded) {
    const Int days = timestamp_to_date(timestamp);
    const Int time = floor_modulo(timestamp, kMicrosPerDay);
    const CivilDate date = to_civil(days);
    const Int year = date.year > 0 ? date.year : 1 - date.year;
    const Int hour = time / kMicrosPerHour;
    const IsoWeekDate iso = to_iso_week(days);
    const Text month = kMonthNames[static_cast<std::size_t>(date.month - 1)];
    const Text day = kWeekdayNames[static_cast<std::size_t>(weekday(days))];
    const auto starts_with = [&](Text code) {
        return equal_ignoring_case(pattern.substr(0, code.size()), code);
    };

    for (const Text code : {"idd", "iyy", "y,", "ssss", "cc", "rm", "tz", "of", "bc", "ad", "th", "tm", "fx",
                            "ff", "a.m.", "p.m."}) {
        if (starts_with(code) && !starts_with("iyyy"))
            fail(sqlstate::kFeatureNotSupported, "to_char pattern \"{}\" is not supported",
                 pattern.substr(0, code.size()));
    }
    const Text half = hour < 12 ? "Am" : "Pm";
    for (const auto& [code, word, width] : {std::tuple<Text, Text, int>{"month", month, 9},
                                            {"mon", month.substr(0, 3), 0},
                                            {"day", day, 9},
                                            {"dy", day.substr(0, 3), 0},
                                            {"am", half, 0},
                                            {"pm", half, 0}}) {
        if (!starts_with(code)) continue;
        const std::string cased = pattern[0] == code[0]   ? to_lower(word)
                                  : pattern[1] == code[1] ? std::string(word)
                                                          : to_upper(word);
        out += fmt::format("{:<{}}", cased, padded ? width : 0);
        return code.size();
    }
    for (const auto& [code, value, width] : {std::tuple<Text, Int, int>{"yyyy", year, 4},
                                             {"yyy", year % 1000, 3},
                                             {"yy", year % 100, 2},
                                             {"y", year % 10, 1},
                                             {"iyyy", iso.year, 4},
                                             {"iw", iso.week, 2},
                                             {"id", iso.day, 1},
                                             {"q", (date.month + 2) / 3, 1},
                                             {"mm", date.month, 2},
                                             {"ww", (day_of_year(days) + 6) / 7, 2},
                                             {"w", (date.day + 6) / 7, 1},
                                             {"ddd", day_of_year(days), 3},
                                             {"dd", date.day, 2},
                                             {"d", weekday(days) + 1, 1},
                                             {"j", days + 2'451'545, 1},
                                             {"hh24", hour, 2},
                                             {"hh12", (hour + 11) % 12 + 1, 2},
                                             {"hh", (hour + 11) % 12 + 1, 2},
                                             {"mi", time / kMicrosPerMinute % 60, 2},
                                             {"ss", time / kMicrosPerSecond % 60, 2},
                                             {"ms", time / 1000 % 1000, 3},
                                             {"us", time % kMicrosPerSecond, 6}}) {
        if (!starts_with(code)) continue;
        out += fmt::format("{:0{}}", value, padded || code == "ms" || code == "us" ? width : 1);
        return code.size();
    }
    return 0;
}

std::optional<Text> time_to_char(const Invocation& call, Int timestamp, Text pattern) {
    if (!is_finite_timestamp(timestamp) || pattern.empty()) return {};
    TextBuffer out(&call.arena);
    for (bool quoted = false; !pattern.empty();) {
        const bool unpadded = !quoted && equal_ignoring_case(pattern.substr(0, 2), "fm");
        if (unpadded) pattern.remove_prefix(2);
        if (pattern.empty()) break;
        const std::size_t used = quoted ? 0 : write_time_field(out, pattern, timestamp, !unpadded);
        if (used == 0 && pattern.front() == '"') {
            quoted = !quoted;
        } else if (used == 0) {
            out += pattern.front();
        }
        pattern.remove_prefix(std::max<std::size_t>(used, 1));
    }
    return copy_to(call.arena, out);
}

}  // namespace

std::span<const Overload> to_char_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {overload<time_to_char>("to_char", {kTimestamptz, kText}, kText)};
    return kTable;
}

}  // namespace sortie::engine
