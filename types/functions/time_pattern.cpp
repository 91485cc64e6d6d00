#include "types/functions/time_pattern.hpp"

#include "types/ascii.hpp"
#include "types/calendar.hpp"

namespace sortie::engine {
namespace {

/// Codes are in lower or upper case. The names of months and days may also be capitalized.
bool starts_with_code(Text pattern, Text code) {
    const Text written = pattern.substr(0, code.size());
    if (!equal_ignoring_case(written, code)) return false;
    return written == code || written == to_upper(code) ||
           (written.substr(1) == code.substr(1) && is_among(code, "month mon day dy"));
}

bool take_code(Text& pattern, Text code) {
    if (!starts_with_code(pattern, code)) return false;
    pattern.remove_prefix(code.size());
    return true;
}

/// Takes the code that `pattern` starts with, if any. FM before it drops the padding, as TM does for a
/// name, and TH after a number makes it an ordinal.
std::optional<PatternPiece> take_field(Text& pattern, std::span<const TimeField> fields) {
    const bool is_bare = take_code(pattern, "fm");
    const bool is_translated = !is_bare && take_code(pattern, "tm");
    const auto field = std::ranges::find_if(
        fields, [&](const TimeField& each) { return starts_with_code(pattern, each.code); });
    if (field == fields.end()) return {};
    PatternPiece piece{pattern.substr(0, field->code.size()), field - fields.begin()};
    pattern.remove_prefix(piece.written.size());
    const bool is_fraction = field->code.starts_with("ff") || is_among(field->code, "ms us");
    piece.is_padded = is_fraction || !(is_bare || (is_translated && is_among(field->code, "month day")));
    if (const Text suffix = pattern.substr(0, 2); take_code(pattern, "th")) {
        piece.ordinal = suffix;
    } else {
        take_prefix(pattern, "SP");  // "spell out", which PostgreSQL takes and ignores
    }
    return piece;
}

}  // namespace

// A code comes before any that it starts with.
TimeFields fields_of(Int timestamp) {
    const Int days = timestamp_to_date(timestamp);
    const Int time = floor_modulo(timestamp, kMicrosPerDay);
    const CivilDate date = to_civil(days);
    const IsoWeekDate iso = to_iso_week(days);
    const bool is_bc = date.year <= 0;
    const Int year = is_bc ? 1 - date.year : date.year;
    const Int iso_year = iso.year <= 0 ? 1 - iso.year : iso.year;
    const Int century = (year + 99) / 100;
    const Int hour = time / kMicrosPerHour;
    const Int micros = time % kMicrosPerSecond;
    const auto month = static_cast<std::size_t>(date.month - 1);
    const Text day = kWeekdayNames[static_cast<std::size_t>(weekday(days))];
    return std::to_array<TimeField>({
        {"y,yyy", year},
        {"yyyy", year, 4},
        {"yyy", year % 1000, 3},
        {"yy", year % 100, 2},
        {"y", year % 10},
        {"iyyy", iso_year, 4},
        {"iyy", iso_year % 1000, 3},
        {"iy", iso_year % 100, 2},
        {"iw", iso.week, 2},
        {"iddd", (iso.week - 1) * 7 + iso.day, 3},
        {"id", iso.day},
        {"i", iso_year % 10},
        {"cc", is_bc ? -century : century, is_bc ? 3 : 2},
        {"ad", is_bc ? "BC" : "AD"},
        {"bc", is_bc ? "BC" : "AD"},
        {"a.d.", is_bc ? "B.C." : "A.D."},
        {"b.c.", is_bc ? "B.C." : "A.D."},
        {"q", (date.month + 2) / 3},
        {"month", kMonthNames[month], 9},
        {"mon", kMonthNames[month].substr(0, 3)},
        {"mm", date.month, 2},
        {"rm", kRomanMonths[month], 4},
        {"ww", (day_of_year(days) + 6) / 7, 2},
        {"w", (date.day + 6) / 7},
        {"day", day, 9},
        {"dy", day.substr(0, 3)},
        {"ddd", day_of_year(days), 3},
        {"dd", date.day, 2},
        {"d", weekday(days) + 1},
        {"j", days + kJulianDayOfEpoch},
        {"hh24", hour, 2},
        {"hh12", (hour + 11) % 12 + 1, 2},
        {"hh", (hour + 11) % 12 + 1, 2},
        {"am", hour < 12 ? "AM" : "PM"},
        {"pm", hour < 12 ? "AM" : "PM"},
        {"a.m.", hour < 12 ? "A.M." : "P.M."},
        {"p.m.", hour < 12 ? "A.M." : "P.M."},
        {"mi", time / kMicrosPerMinute % 60, 2},
        {"sssss", time / kMicrosPerSecond},
        {"ssss", time / kMicrosPerSecond},
        {"ss", time / kMicrosPerSecond % 60, 2},
        {"ms", micros / 1000, 3},
        {"us", micros, 6},
        {"ff1", micros / 100'000, 1},
        {"ff2", micros / 10'000, 2},
        {"ff3", micros / 1000, 3},
        {"ff4", micros / 100, 4},
        {"ff5", micros / 10, 5},
        {"ff6", micros, 6},
        {"tzh", "+00"},
        {"tzm", "00"},
        {"tz", ""},
        {"of", "+00"},
        {"fx", ""},
    });
}

void parse_time_pattern(Text pattern, std::pmr::vector<PatternPiece>& pieces) {
    const auto fields = fields_of(0);
    pieces.clear();
    for (bool is_quoted = false; !pattern.empty();) {
        if (const auto piece = is_quoted ? std::nullopt : take_field(pattern, fields)) {
            pieces.push_back(*piece);
        } else if (take_prefix(pattern, "\"")) {
            is_quoted = !is_quoted;
        } else if (!pattern.empty()) {
            if (pattern.size() > 1 && pattern[0] == '\\' && (is_quoted || pattern[1] == '"'))
                pattern.remove_prefix(1);
            if (pieces.empty() || pieces.back().field || pieces.back().written.end() != pattern.begin())
                pieces.push_back({pattern.substr(0, 0)});
            pieces.back().written = {pieces.back().written.begin(), pattern.begin() + 1};
            pattern.remove_prefix(1);
        }
    }
}

Text ordinal_suffix(Int number) {
    const Int last = std::abs(number) / 10 % 10 == 1 ? 0 : std::abs(number) % 10;
    return last == 1 ? "st" : last == 2 ? "nd" : last == 3 ? "rd" : "th";
}

}  // namespace sortie::engine
