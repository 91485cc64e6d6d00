#pragma once

// Numbers and dates as people and spreadsheets write them. The same rules choose a column's type from
// a sample and then read all its values, so a late value is never taken in a way the sample's were not.

#include <optional>
#include <string>
#include <string_view>

#include "formats/csv/csv_reader.hpp"
#include "types/datetime_text.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

struct CsvColumn {
    std::string name;
    Type type = TypeId::kText;
    /// The user chose the type, so whatever PostgreSQL would read as one will do.
    bool is_declared = false;
    /// Absent if nothing has settled them. Then only values that read alike either way are taken.
    std::optional<char> decimal_mark;
    std::optional<DateOrder> date_order;
    double average_length = 0;
    TimeZone zone;
};

/// Without the spaces around it, unless they are inside quotes.
std::string_view text_of(const CsvField& field);
/// Whether there is nothing but delimiters and spaces.
bool is_blank_record(std::span<const CsvField> fields);
/// NA, NULL and their kin, which stand for NULL in any column but one of text.
bool is_missing_marker(std::string_view text);

// These give nothing for text that the type would change: 007 and +4930123456 are not numbers.
std::optional<bool> read_csv_boolean(std::string_view text);
std::optional<std::int64_t> read_csv_integer(std::string_view text);
/// With `mark` before the fraction. Thousands may be grouped by the other mark, a space or an apostrophe.
std::optional<Numeric> read_csv_decimal(std::string_view text, char mark);
/// Also with an exponent, and NaN and the infinities.
std::optional<double> read_csv_float(std::string_view text, char mark);
std::optional<WrittenTime> read_csv_time(std::string_view text, DateOrder order);

/// Whether it is a number, a code of digits, a date or a truth value, and so not a word.
bool looks_like_data(std::string_view text);

/// Sets out[row] from trimmed text that is not NULL, and returns whether it fits the column. Throws
/// 22P02 or 22007, with a hint, if it can be read in two ways.
bool read_csv_value(std::string_view text, const CsvColumn& column, Vector& out, std::size_t row);

}  // namespace sortie::engine
