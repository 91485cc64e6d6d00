// Gives each column the narrowest type that holds all its values in a sample.
#pragma once

#include "formats/csv/csv_layout.hpp"
#include "formats/text/text_column.hpp"

namespace sortie::engine {

/// What one column's values have shown.
class ColumnEvidence {
public:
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
        /// Only 24-03-14, which may as well have its day first.
        kYearFirstTime = 1 << 8,
        kWithPoint = kDecimalWithPoint | kFloatWithPoint,
        kWithComma = kDecimalWithComma | kFloatWithComma,
        kAsNumber = kAsInteger | kWithPoint | kWithComma,
        kAsTime = kMonthFirstTime | kDayFirstTime | kYearFirstTime,
    };

    explicit ColumnEvidence(const ReadOptions& options);

    /// The text is trimmed, and a part of a Chunk.
    void observe(std::string_view text, std::uint64_t line);
    bool allows(unsigned any) const { return (readings & any) != 0; }
    /// kUnknown if there were no values.
    Type type() const;

    unsigned readings = kAsBoolean | kAsNumber | kAsTime;
    std::size_t values = 0;
    std::uint64_t bytes = 0;
    /// Values that are no number, date or truth value, and the line of the first.
    std::size_t words = 0;
    std::uint64_t first_word_line = 0;
    bool has_comma = false;
    bool has_point = false;
    bool has_integer = false;
    /// Like 12E3, as part numbers are.
    bool has_bare_exponent = false;

private:
    void narrow(std::string_view text);
    void narrow_times(std::string_view text);

    bool is_year_first_;
    bool has_digit_ = false;
    bool has_clock_ = false;
    bool has_zone_ = false;
    /// A value that is no integer, and is written as only a number would be.
    bool has_fraction_ = false;
    /// Too long for a bigint, and so an identifier unless other values have fractions.
    bool has_long_digits_ = false;
    /// Like 192.168.100.200 and 555 123 456, which could pass for grouped thousands.
    bool is_all_codes_;
};

/// Adds to the layout's notices.
std::vector<TextColumn> choose_csv_types(std::span<const ColumnEvidence> evidence, const ReadOptions& options,
                                         CsvLayout& layout);

}  // namespace sortie::engine
