#include "formats/csv/csv_typing.hpp"

#include <algorithm>
#include <limits>

#include "formats/bytes/encoding.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kTypingBytes = 2 * kMiB;  // a pipe's is held in memory, under a limit that may be 8 MB

/// The ways to read a column. Each value rules out those that it does not fit.
enum Reading : unsigned {
    kAsBoolean = 1 << 0,
    kAsInteger = 1 << 1,
    kDecimalWithPoint = 1 << 2,
    kDecimalWithComma = 1 << 3,
    kFloatWithPoint = 1 << 4,
    kFloatWithComma = 1 << 5,
    kMonthFirstTime = 1 << 6,
    kDayFirstTime = 1 << 7,
    kWithPoint = kDecimalWithPoint | kFloatWithPoint,
    kWithComma = kDecimalWithComma | kFloatWithComma,
    kAsTime = kMonthFirstTime | kDayFirstTime,
    kAnyReading = kAsBoolean | kAsInteger | kWithPoint | kWithComma | kAsTime,
};

struct ColumnEvidence {
    unsigned readings = kAnyReading;
    std::size_t values = 0;
    std::size_t bytes = 0;
    bool has_digit = false;
    bool has_comma = false;
    bool has_point = false;
    bool has_clock = false;
    bool has_zone = false;
    /// Too long for a bigint, and so an identifier unless other values have fractions.
    bool has_long_digits = false;
    /// Like 192.168.100.200 and 555 123 456, which could pass for grouped thousands.
    bool is_all_codes = true;
    /// Values that are no number, date or truth value, and the line of the first.
    std::size_t words = 0;
    std::uint64_t first_word_line = 0;

    bool allows(unsigned any) const { return (readings & any) != 0; }

    void observe(std::string_view text, std::uint64_t line) {
        constexpr std::size_t kEnoughWords = 20;
        if (words >= kEnoughWords || is_missing_marker(text)) return;
        ++values;
        if (readings != 0) narrow(text);
        if (readings == 0 && !looks_like_data(text) && words++ == 0) first_word_line = line;
    }

    /// A few stray words among numbers are more likely mistakes than the user's intent.
    bool has_stray_words() const { return words > 0 && words <= std::min<std::size_t>(values / 4, 10); }

    void narrow(std::string_view text) {
        const auto keep_if = [&](unsigned reading, auto read) {
            if (allows(reading) && !read()) readings &= ~reading;
        };
        const auto time = [&](DateOrder order) {
            const std::optional<WrittenTime> written = read_csv_time(text, order);
            has_clock |= written && written->has_time;
            has_zone |= written && written->zone;
            return written;
        };
        keep_if(kAsBoolean, [&] { return read_csv_boolean(text); });
        keep_if(kMonthFirstTime, [&] { return time(DateOrder::kMonthFirst); });
        keep_if(kDayFirstTime, [&] { return time(DateOrder::kDayFirst); });
        const bool is_integer = read_csv_integer(text).has_value();
        if (!is_integer) {
            readings &= ~kAsInteger;
            has_long_digits |= std::ranges::all_of(text, is_digit);
            keep_if(kDecimalWithPoint, [&] { return read_csv_decimal(text, '.'); });
            keep_if(kDecimalWithComma, [&] { return read_csv_decimal(text, ','); });
        }
        if (!is_integer || text.size() > std::numeric_limits<double>::digits10) {
            keep_if(kFloatWithPoint, [&] { return read_csv_float(text, '.'); });
            keep_if(kFloatWithComma, [&] { return read_csv_float(text, ','); });
        }
        is_all_codes = is_all_codes && text.find(',') == text.npos &&
                       std::max(std::ranges::count(text, '.'), std::ranges::count(text, ' ')) >= 2 &&
                       text.size() > 4 && !is_digit(text[text.size() - 4]);
        has_digit = has_digit || std::ranges::any_of(text, is_digit);
        has_comma = has_comma || text.find(',') != text.npos;
        has_point = has_point || text.substr(0, text.find(':')).find('.') != text.npos;
    }

    Type type() const {
        if (values == 0) return TypeId::kText;
        if (allows(kAsBoolean)) return TypeId::kBoolean;
        if (allows(kAsInteger)) return TypeId::kBigint;
        if (!has_digit || (has_long_digits && !has_point && !has_comma)) return TypeId::kText;
        if (allows(kDecimalWithPoint | kDecimalWithComma))
            return is_all_codes ? TypeId::kText : TypeId::kNumeric;
        if (allows(kFloatWithPoint | kFloatWithComma)) return TypeId::kDouble;
        return !allows(kAsTime) ? TypeId::kText
               : has_zone       ? TypeId::kTimestamptz
               : has_clock      ? TypeId::kTimestamp
                                : TypeId::kDate;
    }
};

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

// A column's own values decide, then the other columns', then the custom that goes with its punctuation.

std::optional<char> decimal_mark_of(const ColumnEvidence& own, std::span<const ColumnEvidence> all,
                                    char delimiter) {
    if (const auto mark = settled_by({&own, 1}, kWithPoint, '.', kWithComma, ',')) return mark;
    if (delimiter == ',' && !own.has_comma) return '.';
    if (const auto mark = settled_by(all, kWithPoint, '.', kWithComma, ',')) return mark;
    if (delimiter == ';') return own.has_comma ? std::optional(',') : std::nullopt;
    return delimiter == ',' || !own.has_comma ? std::optional('.') : std::nullopt;
}

std::optional<DateOrder> date_order_of(const ColumnEvidence& own, std::span<const ColumnEvidence> all) {
    for (const std::span<const ColumnEvidence> columns : {std::span(&own, 1), all}) {
        if (const auto order = settled_by(columns, kMonthFirstTime, DateOrder::kMonthFirst, kDayFirstTime,
                                          DateOrder::kDayFirst))
            return order;
    }
    return own.has_point ? std::optional(DateOrder::kDayFirst) : std::nullopt;
}

std::vector<ColumnEvidence> sample_columns(CsvLayout& layout, InputFile& input, const ReadOptions& options,
                                           Context& context) {
    ColumnEvidence start;
    if (options.all_text) start.readings = 0;
    start.is_all_codes = !options.decimal_mark;
    if (options.decimal_mark) start.readings &= ~(options.decimal_mark == '.' ? kWithComma : kWithPoint);
    std::vector<ColumnEvidence> evidence(layout.columns.size(), start);
    CsvReader reader(decoded_to_utf8(input.sample(context, kNever).source, options.encoding), layout.dialect,
                     context);
    std::size_t rows = 0;
    std::size_t bytes = 0;
    for (std::span<const CsvField> fields; bytes < kTypingBytes && !(fields = reader.next()).empty();) {
        for (const CsvField& field : fields) bytes += field.text.size() + 1 + 2 * field.quoted;
        if (reader.line() < layout.first_data_line || is_blank_record(fields)) continue;
        ++rows;
        for (std::size_t i = 0; i < std::min(fields.size(), evidence.size()); ++i) {
            const std::string_view text = trim_spaces(fields[i].text);
            evidence[i].bytes += text.size();
            if (text != options.null) evidence[i].observe(text, reader.line());
        }
    }
    // The length of a pipe is unknown; one that fills the sample is taken to go on for a good while.
    constexpr double kPipeSamples = 16;
    const double samples = bytes < kTypingBytes ? 1
                           : input.size() == 0
                               ? kPipeSamples
                               : static_cast<double>(input.size()) / static_cast<double>(bytes);
    layout.estimated_rows = static_cast<double>(rows) * samples;
    for (std::size_t i = 0; i < evidence.size(); ++i)
        layout.columns[i].average_length =
            static_cast<double>(evidence[i].bytes) / static_cast<double>(std::max<std::size_t>(rows, 1));
    return evidence;
}

}  // namespace

void choose_csv_types(CsvLayout& layout, InputFile& input, const ReadOptions& options, Context& context) {
    const std::vector<ColumnEvidence> evidence = sample_columns(layout, input, options, context);
    for (; layout.unnamed_tail > 0 && evidence[layout.columns.size() - 1].bytes == 0; --layout.unnamed_tail)
        layout.columns.pop_back();
    for (std::size_t i = 0; i < layout.columns.size(); ++i) {
        CsvColumn& column = layout.columns[i];
        const auto declared = options.types.find(column.name);
        column.is_declared = declared != options.types.end();
        column.type = column.is_declared ? declared->second : evidence[i].type();
        column.decimal_mark = options.decimal_mark
                                  ? options.decimal_mark
                                  : decimal_mark_of(evidence[i], evidence, layout.dialect.delimiter);
        column.date_order = options.date_order ? options.date_order : date_order_of(evidence[i], evidence);
        if (!column.is_declared && !options.all_text && evidence[i].has_stray_words())
            layout.notices.push_back(fmt::format("column \"{}\" is text because of its value on line {}",
                                                 column.name, evidence[i].first_word_line));
    }
}

}  // namespace sortie::engine
