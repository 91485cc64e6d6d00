// to_date, and to_timestamp of a text.

#include "types/ascii.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/functions/time_pattern.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

bool is_pattern_separator(char c) { return c > 0 && c < 0x7F && !is_letter(c) && !is_digit(c); }

/// As the text gives them. 0 is absent.
struct ReadFields {
    Int year = 0, century = 0, month = 0, day = 0, day_of_year = 0, week = 0, weekday = 0, week_of_month = 0,
        julian = 0;
    Int hour = 0, minute = 0, second = 0, seconds_of_day = 0, milliseconds = 0, microseconds = 0;
    Int is_afternoon = 0, is_before_christ = 0, zone_hours = 0, zone_minutes = 0;
    Int ignored = 0;
    std::size_t year_digits = 0;
    int fraction_digits = -1;
    /// 0 if there is no zone.
    Int zone_sign = 0;
    bool has_short_clock = false, is_iso = false, is_gregorian = false;
};

struct NumberCode {
    Text codes;
    Int ReadFields::*field;
    /// Where the next code is a number too. 0 is the length of the code.
    std::size_t digits = 0;
};

constexpr NumberCode kNumberCodes[] = {
    {"yyyy yyy yy y iyyy iyy iy i", &ReadFields::year},
    {"cc", &ReadFields::century},
    {"mm", &ReadFields::month},
    {"dd", &ReadFields::day},
    {"ddd iddd", &ReadFields::day_of_year, 3},
    {"ww iw", &ReadFields::week},
    {"d id", &ReadFields::weekday, 1},
    {"w", &ReadFields::week_of_month},
    {"j", &ReadFields::julian},
    {"hh hh12 hh24", &ReadFields::hour, 2},
    {"mi", &ReadFields::minute},
    {"ss", &ReadFields::second},
    {"ssss sssss", &ReadFields::seconds_of_day},
    {"ms", &ReadFields::milliseconds, 3},
    {"us", &ReadFields::microseconds, 6},
    {"tzh", &ReadFields::zone_hours, 2},
    {"tzm", &ReadFields::zone_minutes, 2},
    {"q", &ReadFields::ignored},
};

class PatternReader {
public:
    PatternReader(Text text, std::span<const PatternPiece> pieces, const TimeFields& codes)
        : text_(text), rest_(text), pieces_(pieces), codes_(codes) {
        for (; !pieces_.empty() && !rest_.empty(); pieces_ = pieces_.subspan(1)) {
            const PatternPiece& piece = pieces_.front();
            piece.field ? read_field(piece) : pass_text(piece.written);
        }
    }

    Int local_time() const {
        Int hour = read_.hour;
        if (read_.has_short_clock) {
            if (hour < 1 || hour > 12)
                fail(sqlstate::kInvalidDatetimeFormat, "hour \"{}\" is invalid for the 12-hour clock", hour);
            hour = hour % 12 + 12 * read_.is_afternoon;
        }
        const auto or_else = [](Int given, Int other) { return given != 0 ? given : other; };
        hour = or_else(hour, read_.seconds_of_day / 3600);
        const Int minute = or_else(read_.minute, read_.seconds_of_day / 60 % 60);
        const Int second = or_else(read_.second, read_.seconds_of_day % 60);
        const Int fraction = read_.milliseconds * 1000 + read_.microseconds;
        require_range(std::min({hour, minute, second, fraction}) >= 0 && hour < 24 && minute < 60 &&
                      second < 60 && fraction < kMicrosPerSecond);
        return round_microseconds(((hour * 60 + minute) * 60 + second) * kMicrosPerSecond + fraction,
                                  read_.fraction_digits);
    }

    Int day() const {
        const Int year = full_year();
        if (read_.is_iso && (read_.week != 0 || read_.day_of_year != 0)) {
            const Int january_4 = to_days({year, 1, 4});
            const Int first_monday = january_4 - to_iso_week(january_4).day + 1;
            return first_monday + (read_.week != 0
                                       ? (read_.week - 1) * 7 + std::max<Int>(read_.weekday - 1, 0)
                                       : read_.day_of_year - 1);
        }
        if (read_.julian != 0) return read_.julian - kJulianDayOfEpoch;
        CivilDate date{year, read_.month, read_.week_of_month != 0 ? read_.week_of_month * 7 - 6 : read_.day};
        const Int in_year = read_.week != 0 ? read_.week * 7 - 6 : read_.day_of_year;
        if (in_year != 0 && (date.month <= 1 || date.day <= 1)) {
            if (read_.year == 0 && read_.century == 0)
                fail(sqlstate::kInvalidDatetimeFormat,
                     "cannot calculate day of year without year information");
            const CivilDate counted = to_civil(to_days({year, 1, 1}) + in_year - 1);
            require_range(counted.year == year);
            if (date.month <= 1) date.month = counted.month;
            if (date.day <= 1) date.day = counted.day;
        }
        date.month += date.month == 0;
        date.day += date.day == 0;
        require_range(is_valid(date));
        return to_days(date);
    }

    std::optional<Int> offset() const {
        if (read_.zone_sign == 0) return {};
        if (read_.zone_hours < 0 || read_.zone_hours > 15 || read_.zone_minutes < 0 ||
            read_.zone_minutes > 59)
            fail(sqlstate::kInvalidTimeZoneDisplacement, "time zone displacement out of range: \"{}\"",
                 text_);
        return read_.zone_sign * (read_.zone_hours * kMicrosPerHour + read_.zone_minutes * kMicrosPerMinute);
    }

private:
    void require_range(bool holds) const {
        if (!holds)
            fail(sqlstate::kDatetimeFieldOverflow, "date/time field value out of range: \"{}\"", text_);
    }
    [[noreturn]] void fail_value() const {
        fail(sqlstate::kInvalidDatetimeFormat, "invalid value \"{}\" for \"{}\"",
             rest_.substr(0, character_offset(rest_, 10)), pieces_.front().written);
    }

    /// 0 is 1 BC.
    Int full_year() const {
        const Int sign = read_.is_before_christ != 0 ? -1 : 1;
        Int year = read_.year;
        if (read_.century != 0 && (year == 0 || read_.year_digits <= 2))
            year = (read_.century - 1) * 100 + (year == 0 ? 1 : year % 100 == 0 ? 100 : year % 100);
        return year * sign < 0 ? year * sign + 1 : year * sign;
    }

    void pass_spaces() {
        for (; !is_exact_ && !rest_.empty() && is_space(rest_.front()); ++spare_) rest_.remove_prefix(1);
    }

    /// Any separator matches any other, or none. Another character passes over whatever is there.
    void pass_text(Text written) {
        if (rest_.begin() == text_.begin()) pass_spaces();
        for (; !written.empty() && !rest_.empty(); written.remove_prefix(character_bytes(written.front()))) {
            if (!is_exact_ && is_pattern_separator(written.front())) {
                const bool matches = is_pattern_separator(rest_.front());
                spare_ -= !matches;
                rest_.remove_prefix(matches);
            } else if (!is_exact_ && spare_ > 0) {
                --spare_;
            } else {
                rest_.remove_prefix(character_bytes(rest_.front()));
            }
        }
    }

    void assign(Int& field, Int value) {
        if (field != 0 && field != value)
            fail(sqlstate::kInvalidDatetimeFormat, "conflicting values for \"{}\" field in formatting string",
                 pieces_.front().written);
        field = value;
    }

    bool is_before_a_number() const {
        if (!pieces_[0].is_padded || !pieces_[0].ordinal.empty() || pieces_.size() == 1) return false;
        const TimeField* next = pieces_[1].field ? &codes_[*pieces_[1].field] : nullptr;
        return next != nullptr ? std::holds_alternative<Int>(next->value) || next->code == "tzm"
                               : is_digit(pieces_[1].written.front());
    }

    /// Returns how many characters it had.
    std::size_t read_number(Int& field, std::size_t width) {
        while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
        const Text room = is_before_a_number() ? rest_.substr(0, width) : rest_;
        std::int32_t value = 0;
        const auto [end, error] = std::from_chars(room.begin() + room.starts_with('+'), room.end(), value);
        require_range(error != std::errc::result_out_of_range);
        const auto length = static_cast<std::size_t>(end - room.begin());
        if (error != std::errc() || (is_before_a_number() && length < width)) fail_value();
        assign(field, value);
        rest_.remove_prefix(length);
        return length;
    }

    /// Counting from 1. The longest that matches.
    Int read_name(std::span<const Text> names, std::size_t most_letters = Text::npos) {
        std::size_t found = names.size();
        std::size_t length = 0;
        for (std::size_t i = 0; i < names.size(); ++i) {
            const Text name = names[i].substr(0, most_letters);
            if (name.size() <= length || !equal_ignoring_case(rest_.substr(0, name.size()), name)) continue;
            found = i;
            length = name.size();
        }
        if (length == 0) fail_value();
        rest_.remove_prefix(length);
        return static_cast<Int>(found) + 1;
    }

    void read_zone(Text code) {
        const Text word(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
        if (const auto known = code == "tz" ? find_zone_abbreviation(to_lower(word)) : std::nullopt) {
            rest_.remove_prefix(word.size());
            read_.zone_sign = *known < 0 ? -1 : 1;
            read_.zone_hours = std::abs(*known) / kMicrosPerHour;
            read_.zone_minutes = std::abs(*known) / kMicrosPerMinute % 60;
            return;
        }
        // Its minus may have been taken for a separator.
        read_.zone_sign = take_sign(rest_) || (spare_ > 0 && rest_.begin()[-1] == '-') ? -1 : 1;
        read_number(read_.zone_hours, 2);
        if (code != "tzh" && take_prefix(rest_, ":")) read_number(read_.zone_minutes, 2);
    }

    void read_year_or_number(Text code) {
        const bool is_fraction = code.starts_with("ff");
        const auto* entry = std::ranges::find_if(kNumberCodes, [&](const NumberCode& each) {
            return is_among(is_fraction ? "us" : code, each.codes);
        });
        if (entry == std::end(kNumberCodes))
            fail(sqlstate::kFeatureNotSupported, "reading the code {} is not supported", to_upper(code));
        if (is_fraction) read_.fraction_digits = code[2] - '0';
        Int& field = read_.*entry->field;
        const std::size_t length =
            read_number(field, is_fraction          ? static_cast<std::size_t>(read_.fraction_digits)
                               : entry->digits != 0 ? entry->digits
                                                    : code.size());
        for (std::size_t i = length; (is_fraction || is_among(code, "ms us")) && i < entry->digits; ++i)
            field *= 10;
        if (code == "tzm" && read_.zone_sign == 0) read_.zone_sign = 1;
        if (&field != &read_.year) return;
        read_.year_digits = code.size();
        // A short year is the one nearest to 2020.
        if (code.size() < 4 && length < 4)
            field += field < 70 ? 2000 : field < 100 ? 1900 : field < 520 ? 2000 : 1000;
    }

    void read_field(const PatternPiece& piece) {
        static constexpr std::array<Text, 4> kHalves{"am", "pm", "a.m.", "p.m."},
            kEras{"ad", "bc", "a.d.", "b.c."};
        const Text code = codes_[*piece.field].code;
        is_exact_ |= code == "fx";
        if (code == "fx") return;
        pass_spaces();
        read_.is_iso |= code.starts_with('i');
        read_.is_gregorian |= is_among(code, "y,yyy yyyy yyy yy y mm mon month rm ww w dd ddd d");
        if (read_.is_iso && read_.is_gregorian)
            fail(sqlstate::kInvalidDatetimeFormat, "invalid combination of date conventions");
        read_.has_short_clock |= is_among(code, "hh hh12 am pm a.m. p.m.");

        if (is_among(code, "month mon rm")) {
            assign(read_.month, code == "rm" ? read_name(kRomanMonths)
                                             : read_name(kMonthNames, code == "mon" ? 3 : Text::npos));
        } else if (code == "y,yyy") {
            Int thousands = 0, rest = 0;
            read_number(thousands, 1);
            if (!take_prefix(rest_, ",")) fail_value();
            read_number(rest, 3);
            assign(read_.year, thousands * 1000 + rest);
            read_.year_digits = 4;
        } else if (is_among(code, "day dy")) {
            assign(read_.weekday, (read_name(kWeekdayNames, code == "dy" ? 3 : Text::npos) + 5) % 7 + 1);
        } else if (is_among(code, "am pm a.m. p.m.")) {
            read_.is_afternoon = read_name(std::span(kHalves).subspan(code.size() - 2, 2)) - 1;
        } else if (is_among(code, "ad bc a.d. b.c.")) {
            read_.is_before_christ = read_name(std::span(kEras).subspan(code.size() - 2, 2)) - 1;
        } else {
            is_among(code, "tz tzh of") ? read_zone(code) : read_year_or_number(code);
        }
        rest_.remove_prefix(character_offset(rest_, piece.ordinal.size()));
        spare_ = 0;
        pass_spaces();
    }

    Text text_;
    Text rest_;
    /// From the one being read on.
    std::span<const PatternPiece> pieces_;
    const TimeFields& codes_;
    ReadFields read_;
    /// FX.
    bool is_exact_ = false;
    /// How many more characters were passed over than the pattern has asked for.
    int spare_ = 0;
};

void time_from_char(const Invocation& call) {
    const TimeFields codes = fields_of(0);
    Text parsed;
    std::pmr::vector<PatternPiece> pieces(&call.arena);
    for_each_row<Text, Text>(call, [&](RowIndex row, Text text, Text pattern) {
        if (pattern != parsed) parse_time_pattern(parsed = pattern, pieces);
        const PatternReader reader(text, pieces, codes);
        const Int time = reader.local_time();
        const Int day = checked_date(reader.day());
        if (call.result.type().is(TypeId::kDate)) return store_result(call.result, row, day);
        const Int local = checked_timestamp(Int128{day} * kMicrosPerDay + time);
        const std::optional<Int> offset = reader.offset();
        store_result(
            call.result, row,
            offset ? checked_timestamp(Int128{local} - *offset) : call.environment.zone.to_instant(local));
    });
}

}  // namespace

std::span<const Overload> from_char_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<time_from_char>("to_timestamp", {kText, kText}, kTimestamptz).reading_zone(),
        overload<time_from_char>("to_date", {kText, kText}, kDate),
    };
    return kTable;
}

}  // namespace sortie::engine
