// Functions that turn values of other types into text.

#include <charconv>

#include "types/ascii.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/identifier.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

void quote_literal(TextBuffer& out, Text text) {
    out += text.find('\\') == Text::npos ? "'" : "E'";
    for (const char c : text) out.append(c == '\'' || c == '\\' ? 2 : 1, c);
    out += '\'';
}

/// Calls `write` for each row whose first `Required` arguments are not NULL.
template <std::size_t Required, auto Write>
void write_rows(const Invocation& call) {
    TextBuffer out(&call.arena);
    for (const RowIndex row : call.rows) {
        if (Required > 0 && call.args[0]->is_null(row)) {
            call.result.set_null(row);
            continue;
        }
        out.clear();
        Write(out, Required > 0 ? call.args[0]->data<Text>()[row] : "", call.args.subspan(Required), row);
        store_result(call.result, row, copy_to(call.arena, out));
    }
}

void write_joined(TextBuffer& out, Text separator, std::span<const Vector* const> values, RowIndex row) {
    Text before;
    for (const Vector* value : values) {
        if (!value->is_null(row)) append_text(out += std::exchange(before, separator), *value, row);
    }
}

void write_specified(TextBuffer& out, char specifier, const Vector& value, RowIndex row) {
    TextBuffer text(out.get_allocator());
    if (!value.is_null(row)) append_text(text, value, row);
    if (specifier == 's') {
        out += text;
    } else if (specifier == 'L') {
        value.is_null(row) ? void(out += "NULL") : quote_literal(out, text);
    } else if (specifier != 'I') {
        fail(sqlstate::kInvalidParameterValue, "unrecognized format() type specifier");
    } else if (value.is_null(row)) {
        fail(sqlstate::kNullValueNotAllowed, "null values cannot be formatted as an SQL identifier");
    } else {
        out += quote_identifier(text);
    }
}

/// %[position$][-][width]s, I or L.
void write_formatted(TextBuffer& out, Text format, std::span<const Vector* const> values, RowIndex row) {
    const auto skip = [&](char c) { return format.starts_with(c) && (format.remove_prefix(1), true); };
    const auto number = [&] {
        std::uint32_t value = 0;
        format = {std::from_chars(format.begin(), format.end(), value).ptr, format.end()};
        return value;
    };
    for (std::size_t next = 0; !format.empty();) {
        if (!skip('%') || format.starts_with('%')) {
            out += format.front();
            format.remove_prefix(1);
            continue;
        }
        std::size_t width = number();
        if (skip('$')) next = std::exchange(width, 0) - 1;
        const bool to_left = skip('-');
        if (width == 0) width = number();
        if (format.empty()) fail(sqlstate::kInvalidParameterValue, "unterminated format() type specifier");
        if (next >= values.size()) fail(sqlstate::kInvalidParameterValue, "too few arguments for format()");
        const std::size_t start = out.size();
        write_specified(out, format.front(), *values[next++], row);
        format.remove_prefix(1);
        out.insert(to_left ? out.size() : start,
                   width - std::min(width, count_characters(Text(out).substr(start))), ' ');
    }
}

/// Writes the field that `pattern` starts with, and returns its length; 0 if there is none.
std::size_t write_time_field(TextBuffer& out, Text pattern, Int timestamp, bool padded) {
    const Int days = timestamp_to_date(timestamp);
    const Int time = floor_modulo(timestamp, kMicrosPerDay);
    const CivilDate date = to_civil(days);
    const Int year = date.year > 0 ? date.year : 1 - date.year;
    const Int hour = time / kMicrosPerHour;
    const Int day_of_year = days - to_days({date.year, 1, 1});
    const Int thursday = days - (weekday(days) + 6) % 7 + 3;
    const Int iso_year = to_civil(thursday).year;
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
                                             {"iyyy", iso_year, 4},
                                             {"iw", (thursday - to_days({iso_year, 1, 1})) / 7 + 1, 2},
                                             {"id", days - thursday + 4, 1},
                                             {"q", (date.month + 2) / 3, 1},
                                             {"mm", date.month, 2},
                                             {"ww", day_of_year / 7 + 1, 2},
                                             {"w", (date.day + 6) / 7, 1},
                                             {"ddd", day_of_year + 1, 3},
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
        if (used == 0) pattern.front() == '"' ? void(quoted = !quoted) : out.push_back(pattern.front());
        pattern.remove_prefix(std::max<std::size_t>(used, 1));
    }
    return copy_to(call.arena, out);
}

}  // namespace

std::span<const Overload> formatting_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<write_rows<0, write_joined>>("concat", {kAnyElement}, kText).variadic().taking_nulls(),
        overload<write_rows<1, write_joined>>("concat_ws", {kText, kAnyElement}, kText)
            .variadic()
            .taking_nulls(),
        overload<write_rows<1, write_formatted>>("format", {kText}, kText),
        overload<write_rows<1, write_formatted>>("format", {kText, kAnyElement}, kText)
            .variadic()
            .taking_nulls(),
        overload<quote_literal>("quote_literal", {kText}, kText),
        overload("quote_ident", {kText}, kText,
                 [](TextBuffer& out, Text name) { out += quote_identifier(name); }),
        overload("to_hex", {kInteger}, kText,
                 [](TextBuffer& out, Int value) {
                     out += fmt::format("{:x}", static_cast<std::uint32_t>(value));
                 }),
        overload("to_hex", {kBigint}, kText,
                 [](TextBuffer& out, Int value) {
                     out += fmt::format("{:x}", static_cast<std::uint64_t>(value));
                 }),
        overload<time_to_char>("to_char", {kTimestamptz, kText}, kText),
    };
    return kTable;
}

}  // namespace sortie::engine
