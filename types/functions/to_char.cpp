// to_char of a timestamp or an interval.

#include <fmt/format.h>

#include <variant>

#include "types/ascii.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/functions/time_pattern.hpp"

namespace sortie::engine {
namespace {

/// A word takes the case of its code.
std::string cased_like(Text written, Text word) {
    return written == to_lower(written)   ? to_lower(word)
           : written == to_upper(written) ? to_upper(word)
                                          : std::string(word);
}

void write_field(TextBuffer& out, const PatternPiece& piece, const TimeField& field) {
    const int width = piece.is_padded ? field.width : 0;
    if (const Text* word = std::get_if<Text>(&field.value)) {
        std::string text = cased_like(piece.written, *word);
        if (!piece.is_padded && field.code == "of" && text[1] == '0') text.erase(1, 1);
        out += fmt::format("{:<{}}", text, width);
        return;
    }
    const Int number = std::get<Int>(field.value);
    if (field.code == "y,yyy") {
        out += fmt::format("{},{:03}", number / 1000, number % 1000);
    } else {
        out += fmt::format(
            "{:0{}}", number,
            std::max(width + (number < 0 && width > 0 && !is_among(field.code, "cc dd ddd ms us")), 1));
    }
    if (!piece.ordinal.empty()) out += cased_like(piece.ordinal, ordinal_suffix(number));
}

void set_field(TimeFields& fields, Text code, std::variant<Int, Text> value) {
    std::ranges::find(fields, code, &TimeField::code)->value = value;
}

/// Calls write(pieces, value, buffer) for each row. The pattern is nearly always the same, so it is parsed
/// only when it changes.
template <class T, class Write>
void for_each_pattern(const Invocation& call, const Write& write) {
    Text parsed;
    std::pmr::vector<PatternPiece> pieces(&call.arena);
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        const Text pattern = call.args[1]->data<Text>()[row];
        if (pattern != parsed) parse_time_pattern(parsed = pattern, pieces);
        return !pattern.empty() && write(pieces, call.args[0]->data<T>()[row], out);
    });
}

void write_pieces(TextBuffer& out, std::span<const PatternPiece> pieces, const TimeFields& fields) {
    for (const PatternPiece& piece : pieces) {
        if (piece.field) {
            write_field(out, piece, fields[*piece.field]);
        } else {
            out += piece.written;
        }
    }
}

void time_to_char(const Invocation& call) {
    const TimeZone* zone = call.args[0]->type().is(TypeId::kTimestamptz) ? &call.environment.zone : nullptr;
    for_each_pattern<Int>(call, [&](std::span<const PatternPiece> pieces, Int timestamp, TextBuffer& out) {
        if (!is_finite_timestamp(timestamp)) return false;
        TimeFields fields = fields_of(zone != nullptr ? zone->to_local(timestamp) : timestamp);
        std::string offset, abbreviation;
        if (zone != nullptr) set_field(fields, "tz", abbreviation = zone->abbreviation_at(timestamp));
        if (zone != nullptr && !zone->is_utc()) {
            offset = offset_text(zone->offset_at(timestamp), true);
            set_field(fields, "tzh", Text(offset).substr(0, 3));
            set_field(fields, "tzm", Text(offset).substr(4, 2));
            set_field(fields, "of", Text(offset).substr(0, offset.substr(4, 2) == "00" ? 3 : 6));
        }
        write_pieces(out, pieces, fields);
        return true;
    });
}

TimeFields fields_of_interval(Interval value) {
    const Int seconds = value.microseconds / kMicrosPerSecond;
    const Int years = value.months / 12;
    const Int months = value.months % 12;
    const Int days = Int{value.months} * kDaysPerMonth + value.days;
    TimeFields fields = fields_of(std::abs(value.microseconds % kMicrosPerDay));
    const Int clock_hour = seconds / 3600 % 12 == 0 ? 12 : seconds / 3600 % 12;
    for (const auto& [code, number] :
         std::initializer_list<std::pair<Text, Int>>{{"y,yyy", years},
                                                     {"yyyy", years},
                                                     {"yyy", years % 1000},
                                                     {"yy", years % 100},
                                                     {"y", years % 10},
                                                     {"cc", years / 100},
                                                     {"mm", months},
                                                     {"q", (months - 1) / 3 + 1},
                                                     {"ddd", days},
                                                     {"dd", value.days},
                                                     {"ww", (days - 1) / 7 + 1},
                                                     {"w", (value.days - 1) / 7 + 1},
                                                     {"hh24", seconds / 3600},
                                                     {"hh12", clock_hour},
                                                     {"hh", clock_hour},
                                                     {"mi", seconds / 60 % 60},
                                                     {"ss", seconds % 60},
                                                     {"sssss", seconds},
                                                     {"ssss", seconds},
                                                     {"ms", value.microseconds % kMicrosPerSecond / 1000},
                                                     {"us", value.microseconds % kMicrosPerSecond}})
        set_field(fields, code, number);
    if (months == 0) set_field(fields, "q", "");
    return fields;
}

void interval_to_char(const Invocation& call) {
    for_each_pattern<Interval>(call, [&](std::span<const PatternPiece> pieces, Interval value,
                                         TextBuffer& out) {
        const TimeFields fields = fields_of_interval(value);
        for (const PatternPiece& piece : pieces) {
            const Text code = piece.field ? fields[*piece.field].code : "";
            if (is_among(code, "month mon day dy d id ad bc a.d. b.c. tz tzh tzm of"))
                fail(sqlstate::kInvalidDatetimeFormat, "invalid format specification for an interval value");
            if (is_among(code, "iyyy iyy iy i iw iddd j rm"))
                fail(sqlstate::kFeatureNotSupported, "the code {} is not supported for an interval",
                     piece.written);
        }
        write_pieces(out, pieces, fields);
        return true;
    });
}

}  // namespace

std::span<const Overload> to_char_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<time_to_char>("to_char", {kTimestamp, kText}, kText),
        overload<time_to_char>("to_char", {kTimestamptz, kText}, kText).reading_zone(),
        overload<interval_to_char>("to_char", {kInterval, kText}, kText),
    };
    return kTable;
}

}  // namespace sortie::engine
