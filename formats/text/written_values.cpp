#include "formats/text/written_values.hpp"

#include <algorithm>

#include "types/ascii.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kShortestPhoneNumber = 8;

bool is_code(std::string_view text) {
    const bool has_plus = text.starts_with('+');
    take_sign(text);
    return (text.size() > 1 && text[0] == '0' && is_digit(text[1])) ||
           (has_plus && text.size() >= kShortestPhoneNumber &&
            text.find_first_of(".,") == std::string_view::npos);
}

/// The length of the thousands separator that `text` starts with, or 0.
std::size_t separator_length(std::string_view text, char mark) {
    for (const std::string_view separator : {mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F"}) {
        if (text.starts_with(separator)) return separator.size();
    }
    return 0;
}

/// Appends the digits that `text` starts with to `value`, and returns how many there were.
std::size_t take_digits(std::string_view& text, __uint128_t& value) {
    constexpr std::size_t kDigitsInAWord = 18;
    std::size_t count = 0;
    std::uint64_t word = 0;
    for (; count < std::min(text.size(), kDigitsInAWord) && is_digit(text[count]); ++count)
        word = word * 10 + static_cast<unsigned>(text[count] - '0');
    value = value * static_cast<__uint128_t>(power_of_ten(static_cast<int>(count))) + word;
    for (; count < text.size() && is_digit(text[count]); ++count)
        value = value * 10 + static_cast<unsigned>(text[count] - '0');
    text.remove_prefix(count);
    return count;
}

/// Whether a text that reads as a date is written as one, and is not a version or a part number.
bool has_date_shape(std::string_view text, const WrittenTime& time) {
    const std::string_view day = text.substr(0, text.find_first_of(" T"));
    if (!time.has_short_year && (time.date.year < 1000 && day.find('-') != 4)) return false;
    if (std::ranges::any_of(day, is_letter) || day.size() <= 2) return std::ranges::any_of(text, is_letter);
    const std::size_t first = day.find_first_of("-/.");
    if (first == std::string_view::npos || first == 0 || std::ranges::count(day, day[first]) != 2)
        return false;
    return !time.has_short_year || day[first] == '/' || day.size() == 8;
}

/// A fraction is expected to round, but a long whole number is likely an identifier.
std::optional<double> as_faithful_double(Numeric number) {
    const double nearest = to_double(number);
    const bool is_faithful =
        number.scale != 0 || static_cast<Int128>(nearest) == number.coefficient ||
        compare(parse_numeric(fmt::format("{}", nearest)).value_or(Numeric{}), number) == 0;
    return is_faithful ? std::optional(nearest) : std::nullopt;
}

}  // namespace

bool is_missing_marker(std::string_view text) {
    return text.empty() || (text.size() <= 4 && is_among(to_lower(text), "na n/a #n/a null none \\n - <na>"));
}

std::optional<bool> read_written_boolean(std::string_view text) {
    if (text == "t" || equal_ignoring_case(text, "true")) return true;
    if (text == "f" || equal_ignoring_case(text, "false")) return false;
    return {};
}

std::optional<std::int64_t> read_written_integer(std::string_view text) {
    if (text.empty() || (text[0] <= '0' && is_code(text))) return {};
    return parse_whole<std::int64_t>(text);
}

std::optional<Numeric> read_written_decimal(std::string_view text, char mark) {
    if (text.empty() || (text[0] <= '0' && is_code(text))) return {};
    const bool negative = take_sign(text);
    __uint128_t coefficient = 0;
    std::size_t digits = take_digits(text, coefficient);
    if (!text.empty() && text[0] != mark && digits <= 3 && coefficient > 0) {
        for (const std::string_view separator = text.substr(0, separator_length(text, mark));
             !separator.empty() && text.starts_with(separator); digits += 3) {
            text.remove_prefix(separator.size());
            if (take_digits(text, coefficient) != 3) return {};
        }
    }
    std::size_t scale = 0;
    if (text.starts_with(mark)) {
        text.remove_prefix(1);
        if ((scale = take_digits(text, coefficient)) == 0 && mark != '.') return {};
    }
    if (!text.empty() || digits + scale == 0 || digits + scale > kNumericDigits) return {};
    const auto value = static_cast<Int128>(coefficient);
    return Numeric{negative ? -value : value, static_cast<std::uint8_t>(scale)};
}

std::optional<double> read_written_float(std::string_view text, char mark) {
    if (const std::optional<Numeric> exact = read_written_decimal(text, mark))
        return as_faithful_double(*exact);
    if (is_code(text) || std::ranges::all_of(text, is_digit) ||
        text.find(mark == '.' ? ',' : '.') != std::string_view::npos || text.ends_with(mark))
        return {};
    std::string plain(text);
    std::ranges::replace(plain, mark, '.');
    return parse_whole<double>(plain);
}

std::optional<WrittenTime> read_written_time(std::string_view text, DateOrder order) try {
    const std::optional<WrittenTime> time = read_time(text, order);
    return time && time->is_valid && !time->is_terse && (has_iso_date(text) || has_date_shape(text, *time))
               ? time
               : std::nullopt;
} catch (const Error& error) {
    if (error.sqlstate() != sqlstate::kFeatureNotSupported) throw;
    return {};  // a code such as c5a8 can pass for a kind of time zone that we lack
}

std::optional<WrittenTime> read_year_first(std::string_view text) {
    if (text.size() < 3 || is_digit(text[2])) return read_written_time(text, DateOrder::kMonthFirst);
    return read_written_time("20" + std::string(text), DateOrder::kMonthFirst);
}

bool looks_like_data(std::string_view text) {
    if (text.ends_with('.')) return false;  // as likely a rank or the end of a sentence
    return (!text.empty() && std::ranges::all_of(text, is_digit)) || read_written_decimal(text, ',') ||
           (read_written_float(text, '.') && std::ranges::any_of(text, is_digit)) ||
           (text.size() > 1 && read_written_boolean(text)) || read_written_time(text, DateOrder::kDayFirst) ||
           read_written_time(text, DateOrder::kMonthFirst);
}

}  // namespace sortie::engine
