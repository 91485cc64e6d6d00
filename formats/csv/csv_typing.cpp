#include "formats/csv/csv_typing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/text/written_values.hpp"
#include "types/ascii.hpp"

namespace sortie::engine {
namespace {

using enum ColumnEvidence::Reading;

bool is_bare_exponent(std::string_view text) {
    const std::size_t mark = text.find_first_not_of("0123456789");
    return mark != text.npos && mark >= 2 && text[mark] == 'E' &&
           std::ranges::all_of(text.substr(mark + 1), is_digit);
}

/// `first` or `second` if the columns leave only that one open, and otherwise nothing.
template <class Choice>
std::optional<Choice> settled_by(std::span<const ColumnEvidence> columns, unsigned first_readings,
                                 Choice first, unsigned second_readings, Choice second) {
    const auto demands = [&](unsigned own, unsigned other) {
        return std::ranges::any_of(columns, [&](const ColumnEvidence& column) {
            return !column.type().is(TypeId::kText) && column.allows(own) && !column.allows(other);
        });
    };
    const bool demands_first = demands(first_readings, second_readings);
    if (demands_first == demands(second_readings, first_readings)) return {};
    return demands_first ? first : second;
}

/// One column among the others. Its own values decide, then theirs, then the custom that goes with its
/// punctuation.
struct Verdict {
    const ColumnEvidence& own;
    std::span<const ColumnEvidence> all;
    CsvLayout& layout;
    TextColumn& column;

    void note(std::string_view text) const {
        layout.notices["typing " + column.name] = fmt::format("column \"{}\" {}", column.name, text);
    }

    std::optional<char> decimal_mark() const {
        const char delimiter = layout.dialect.delimiter;
        if (const auto mark = settled_by({&own, 1}, kWithPoint, '.', kWithComma, ',')) return mark;
        if (delimiter == ',' && !own.has_comma) return '.';
        const std::optional<char> mark = settled_by(all, kWithPoint, '.', kWithComma, ',');
        if (mark == ',' && own.has_point && is_number(own.type())) {
            // Amounts in thousands have some below a thousand among them. Coordinates do not.
            note(fmt::format("is read with {} (the option decimal overrides this)",
                             own.has_integer ? "points between thousands" : "decimal points"));
            return own.has_integer ? ',' : '.';
        }
        if (mark) return mark;
        if (delimiter == ';') return own.has_comma ? std::optional(',') : std::nullopt;
        return delimiter == ',' || !own.has_comma ? std::optional('.') : std::nullopt;
    }

    std::optional<DateOrder> date_order() const {
        for (const std::span<const ColumnEvidence> columns : {std::span(&own, 1), all}) {
            if (const auto order = settled_by(columns, kMonthFirstTime, DateOrder::kMonthFirst, kDayFirstTime,
                                              DateOrder::kDayFirst))
                return order;
        }
        return own.has_point ? std::optional(DateOrder::kDayFirst) : std::nullopt;
    }

    /// Leaves as written what may be no number or date at all.
    void keep_doubtful_as_text(const ReadOptions& options) const {
        const auto has_decimal_points = [](const ColumnEvidence& other) {
            return is_number(other.type()) && other.has_point && !other.allows(kWithComma);
        };
        if (is_number(column.type) && layout.dialect.delimiter == ',' && !own.allows(kWithPoint) &&
            own.has_comma && std::ranges::any_of(all, has_decimal_points)) {
            column.type = TypeId::kText;
            note("is text, since other columns have decimal points (the option types overrides this)");
        } else if (is_datetime(column.type) && own.allows(kYearFirstTime) && !options.date_order) {
            column.type = TypeId::kText;
            note(
                "is text, since its dates may start with the year or end with it (the option date_order "
                "settles this)");
        } else if (column.type.is(TypeId::kText) && own.has_bare_exponent && own.allows(kFloatWithPoint)) {
            note("is text, since values like 12E3 may be codes (the option types overrides this)");
        } else if (own.words > 0 && own.words <= std::min<std::size_t>(own.values / 4, 10)) {
            // A few stray words among numbers are more likely mistakes than the user's intent.
            note(fmt::format("is text because of its value on line {}", own.first_word_line));
        }
    }
};

}  // namespace

ColumnEvidence::ColumnEvidence(const ReadOptions& options)
    : is_year_first_(options.is_year_first), is_all_codes_(!options.decimal_mark) {
    if (options.decimal_mark) readings &= ~(options.decimal_mark == '.' ? kWithComma : kWithPoint);
}

void ColumnEvidence::observe(std::string_view text, std::uint64_t line) {
    constexpr std::size_t kEnoughWords = 20;
    bytes += text.size();
    if (words >= kEnoughWords) return;
    // The usual values change nothing once one like them has been seen.
    std::int64_t integer = 0;
    Numeric decimal;
    const bool is_like_others =
        (has_integer && text.size() <= kExactDoubleDigits && read_plain_integer(text, integer)) ||
        (has_fraction_ && !is_all_codes_ && readings == kWithPoint && !text.empty() &&
         read_plain_decimal(text, '.', decimal)) ||
        (values > 0 && readings == (kMonthFirstTime | kDayFirstTime) &&
         (read_plain_date(text, integer) || (has_clock_ && read_plain_timestamp(text, integer))));
    if (!is_like_others && is_missing_marker(text)) return;
    ++values;
    if (is_like_others) return;
    if (readings != 0) narrow(text);
    if (readings == 0 && !looks_like_data(text) && words++ == 0) first_word_line = line;
}

void ColumnEvidence::narrow(std::string_view text) {
    const auto keep_if = [&](unsigned reading, auto read) {
        if (allows(reading) && !read()) readings &= ~reading;
    };
    keep_if(kAsBoolean, [&] { return read_written_boolean(text); });
    if (allows(kAsTime)) narrow_times(text);
    const bool is_integer = read_written_integer(text).has_value();
    has_integer |= is_integer;
    if (!is_integer) {
        readings &= ~kAsInteger;
        const bool is_digits = std::ranges::all_of(text, is_digit);
        has_long_digits_ |= is_digits;
        has_bare_exponent |= is_bare_exponent(text);
        has_fraction_ |= !is_digits && !text.ends_with('.') && !is_bare_exponent(text);
        keep_if(kDecimalWithPoint, [&] { return read_written_decimal(text, '.'); });
        keep_if(kDecimalWithComma, [&] { return read_written_decimal(text, ','); });
    }
    if (!is_integer || text.size() > kExactDoubleDigits) {
        keep_if(kFloatWithPoint, [&] { return read_written_float(text, '.'); });
        keep_if(kFloatWithComma, [&] { return read_written_float(text, ','); });
    }
    is_all_codes_ = is_all_codes_ && text.find(',') == text.npos &&
                    std::max(std::ranges::count(text, '.'), std::ranges::count(text, ' ')) >= 2 &&
                    text.size() > 4 && !is_digit(text[text.size() - 4]);
    has_digit_ = has_digit_ || std::ranges::any_of(text, is_digit);
    has_comma = has_comma || text.find(',') != text.npos;
    has_point = has_point || text.substr(0, text.find(':')).find('.') != text.npos;
}

void ColumnEvidence::narrow_times(std::string_view text) {
    const auto keep_if = [&](unsigned reading, const std::optional<WrittenTime>& time) {
        if (!time) readings &= ~reading;
        has_clock_ |= time && time->has_time;
        has_zone_ |= time && time->zone;
    };
    if (is_year_first_) return keep_if(kAsTime, read_year_first(text));
    if (allows(kMonthFirstTime)) keep_if(kMonthFirstTime, read_written_time(text, DateOrder::kMonthFirst));
    if (allows(kDayFirstTime)) keep_if(kDayFirstTime, read_written_time(text, DateOrder::kDayFirst));
    const bool has_short_parts =
        text.size() >= 8 && text[2] == '-' && text[5] == '-' && (text.size() == 8 || !is_digit(text[8]));
    keep_if(kYearFirstTime, allows(kYearFirstTime) && has_short_parts ? read_year_first(text) : std::nullopt);
}

Type ColumnEvidence::type() const {
    if (values == 0) return TypeId::kUnknown;
    if (allows(kAsBoolean)) return TypeId::kBoolean;
    if (allows(kAsInteger)) return TypeId::kBigint;
    if (!has_digit_ || (has_long_digits_ && !has_point && !has_comma)) return TypeId::kText;
    if (allows(kWithPoint | kWithComma) && !has_fraction_) return TypeId::kText;
    if (allows(kDecimalWithPoint | kDecimalWithComma))
        return is_all_codes_ ? TypeId::kText : TypeId::kNumeric;
    if (allows(kFloatWithPoint | kFloatWithComma)) return TypeId::kDouble;
    return !allows(kAsTime) ? TypeId::kText
           : has_zone_      ? TypeId::kTimestamptz
           : has_clock_     ? TypeId::kTimestamp
                            : TypeId::kDate;
}

std::vector<TextColumn> choose_csv_types(std::span<const ColumnEvidence> evidence, const ReadOptions& options,
                                         CsvLayout& layout) {
    std::vector<TextColumn> columns;
    for (const std::string& name : layout.names) {
        const ColumnEvidence& own = evidence[columns.size()];
        TextColumn& column = columns.emplace_back(TextColumn{.name = name, .bytes = own.bytes});
        const Verdict verdict{own, evidence, layout, column};
        if (!options.types.contains(name)) column.type = options.all_text ? TypeId::kText : own.type();
        if (!options.types.contains(name) && !options.all_text) verdict.keep_doubtful_as_text(options);
        column.decimal_mark = options.decimal_mark ? options.decimal_mark : verdict.decimal_mark();
        column.date_order = options.date_order ? options.date_order : verdict.date_order();
        column.is_year_first = options.is_year_first;
        column.has_long_integer = is_number(column.type) && !own.allows(kFloatWithPoint | kFloatWithComma);
    }
    return columns;
}

}  // namespace sortie::engine
