// to_char of a number, and to_number, as in the "C" locale.

#include <cfloat>
#include <cmath>

#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/functions/time_pattern.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

enum class NumberPart : std::uint8_t {
    kText,
    kDigit,
    kZero,
    kPoint,
    kComma,
    kCurrency,
    kSign,
    kMinus,
    kPlus,
    kAnySign,
    kBrackets,
    kRoman,
    kOrdinal,
    kExponent,
    kShift,
    kBare,
    kBlank,
    kIgnored
};

struct NumberPattern {
    struct Piece {
        NumberPart part;
        Text written;
    };

    explicit NumberPattern(std::pmr::memory_resource* memory) : pieces(memory) {}

    void parse(Text pattern) {
        using enum NumberPart;
        static constexpr std::pair<Text, NumberPart> kCodes[] = {
            {"9", kDigit},       {"0", kZero},     {".", kPoint},     {"d", kPoint},    {",", kComma},
            {"g", kComma},       {"l", kCurrency}, {"sg", kAnySign},  {"sp", kIgnored}, {"s", kSign},
            {"mi", kMinus},      {"pl", kPlus},    {"pr", kBrackets}, {"rn", kRoman},   {"th", kOrdinal},
            {"eeee", kExponent}, {"v", kShift},    {"fm", kBare},     {"b", kBlank},    {"c", kIgnored}};
        *this = NumberPattern(pieces.get_allocator().resource());
        for (bool is_quoted = false; !pattern.empty();) {
            if (take_prefix(pattern, "\"")) {
                is_quoted = !is_quoted;
                continue;
            }
            const auto* code = std::ranges::find_if(kCodes, [&](const auto& each) {
                return !is_quoted &&
                       (pattern.starts_with(each.first) || pattern.starts_with(to_upper(each.first)));
            });
            const bool is_code = code != std::end(kCodes);
            if (pattern.size() > 1 && pattern[0] == '\\' && (is_quoted || pattern[1] == '"'))
                pattern.remove_prefix(1);
            add({is_code ? code->second : kText,
                 pattern.substr(0, is_code ? code->first.size() : character_bytes(pattern[0]))});
            pattern.remove_prefix(pieces.back().written.size());
        }
        const auto clashes = [&](NumberPart part) { return has(part); };
        constexpr std::array kNotRoman{kZero,    kPoint,    kSign,  kMinus, kPlus,
                                       kAnySign, kBrackets, kShift, kBlank};
        if (has(kRoman) && std::ranges::any_of(kNotRoman, clashes))
            fail(sqlstate::kSyntaxError, "\"RN\" is incompatible with other formats");
    }

    bool has(NumberPart part) const { return (parts >> static_cast<int>(part) & 1) != 0; }

    void add(Piece piece) {
        using enum NumberPart;
        const auto refuse_if = [](bool is_wrong, Text why) {
            if (is_wrong) fail(sqlstate::kSyntaxError, "{}", why);
        };
        const bool is_digit_place = piece.part == kDigit || piece.part == kZero;
        const auto is_a_sign = [](NumberPart part) { return part >= kSign && part <= kBrackets; };
        refuse_if(has(kExponent) && piece.part != kText, "\"EEEE\" must be the last pattern used");
        refuse_if(piece.part == kRoman && has(kRoman), "cannot use \"RN\" twice");
        refuse_if(is_digit_place && has(kBrackets), "digits must be ahead of \"PR\"");
        refuse_if(piece.part == kPoint && has(kPoint), "multiple decimal points");
        refuse_if((piece.part == kPoint && has(kShift)) || (piece.part == kShift && has(kPoint)),
                  "cannot use \"V\" and decimal point together");
        const bool has_other_sign = has(kSign) || has(kMinus) || has(kPlus) || has(kAnySign);
        refuse_if(piece.part == kSign       ? has_other_sign || has(kBrackets)
                  : piece.part == kBrackets ? has_other_sign
                                            : is_a_sign(piece.part) && has(kSign),
                  "cannot use \"S\" or \"PR\" with another sign");
        refuse_if(piece.part == kExponent &&
                      (has_other_sign || has(kBare) || has(kBrackets) || has(kShift) || has(kRoman)),
                  "\"EEEE\" is incompatible with other formats");

        if (piece.part == kSign) digits_before_sign = whole + fraction;
        if (piece.part == kZero && !has(kPoint)) first_zero = std::min(first_zero, whole);
        if (is_digit_place) ++(has(kPoint) ? fraction : whole);
        if (piece.part == kZero && has(kPoint)) kept_fraction = fraction;
        shift += is_digit_place && has(kShift);
        parts |= 1U << static_cast<int>(piece.part);
        pieces.push_back(piece);
    }

    std::pmr::vector<Piece> pieces;
    unsigned parts = 0;
    /// Places for digits before the point and after it, and how many of the first follow a V.
    std::size_t whole = 0, fraction = 0, shift = 0;
    /// The whole digits from here on are shown even if they are leading zeros, and FM keeps so much of the
    /// fraction.
    std::size_t first_zero = SIZE_MAX, kept_fraction = 0;
    std::size_t digits_before_sign = 0;
};

void append_roman(TextBuffer& out, Int left, const NumberPattern& pattern, bool is_lower) {
    constexpr std::pair<Int, Text> kNumerals[] = {
        {1000, "M"}, {900, "CM"}, {500, "D"}, {400, "CD"}, {100, "C"}, {90, "XC"}, {50, "L"},
        {40, "XL"},  {10, "X"},   {9, "IX"},  {5, "V"},    {4, "IV"},  {1, "I"}};
    constexpr std::size_t kWidth = 15;

    std::string roman(left < 1 || left > 3999 ? kWidth : 0, '#');
    for (const auto& [worth, letters] : kNumerals) {
        for (; !roman.starts_with('#') && left >= worth; left -= worth) roman += letters;
    }
    out += fmt::format("{:>{}}", is_lower ? to_lower(roman) : roman,
                       pattern.has(NumberPart::kBare) ? 0 : kWidth);
}

/// Without a sign, and with exactly so many digits after the point. The point is always there.
std::string rounded_digits(Numeric value, std::size_t fraction, std::size_t shift) {
    TextBuffer printed;
    append_numeric(printed,
                   value.scale > fraction + shift ? round(value, static_cast<int>(fraction + shift)) : value);
    std::string digits(Text(printed).substr(printed.starts_with('-')));
    const std::size_t point = std::min(digits.find('.'), digits.size());
    digits.erase(point, 1).resize(point + shift + fraction, '0');
    digits.insert(point + shift, 1, '.');
    return digits.erase(0, std::min(digits.find_first_not_of('0'), point + shift - 1));
}

void append_scientific(TextBuffer& out, Numeric value, const NumberPattern& pattern) {
    if (!value.is_finite()) {
        out.append(" ").append(pattern.whole, '#').append(".").append(pattern.fraction + 4, '#');
        return;
    }
    const int digits = std::max(count_digits(value), 1);
    const int exponent = value.sign() == 0 ? 0 : digits - value.scale - 1;
    std::string mantissa =
        rounded_digits({value.coefficient, static_cast<std::uint8_t>(digits - 1)}, pattern.fraction, 0);
    if (pattern.fraction == 0) mantissa.pop_back();
    out += fmt::format("{}{}e{:+03}", value.sign() < 0 ? '-' : ' ', mantissa, exponent);
}

/// A character for each place of a digit or the point: a space for a leading zero, and a NUL for what FM
/// drops.
std::string cells_of(std::string digits, const NumberPattern& pattern) {
    const bool is_bare = pattern.has(NumberPart::kBare);
    const std::size_t whole = std::min(digits.find('.'), digits.size());
    if (whole > pattern.whole)
        return std::string(pattern.whole, '#').append(".").append(pattern.fraction, '#');
    std::size_t end = digits.size();
    while (is_bare && end > whole + 1 + pattern.kept_fraction && digits[end - 1] == '0') digits[--end] = '\0';
    const bool hides_zero =
        digits[0] == '0' && pattern.fraction > 0 && pattern.first_zero == SIZE_MAX && (end > whole + 1);
    if (hides_zero) digits[0] = ' ';

    const std::size_t blanks = std::min(pattern.whole - whole, pattern.first_zero);
    return std::string(blanks, ' ')
        .append(pattern.whole - whole - blanks, '0')
        .append(digits)
        .append(pattern.fraction + 1, '\0');
}

/// `digits` are as rounded_digits() gives them.
void append_by_pattern(TextBuffer& out, const std::string& digits, bool is_negative,
                       const NumberPattern& pattern) {
    using enum NumberPart;
    const std::string cells = cells_of(digits, pattern);
    const Text blank = pattern.has(kBare) ? "" : " ";
    const Text sign = is_negative ? "-" : "+";
    const bool sign_trails = pattern.has(kSign) && pattern.digits_before_sign >= pattern.whole &&
                             pattern.digits_before_sign + (pattern.whole == 0 && pattern.fraction == 0) > 0;
    // The usual sign stays beside the digits.
    const Text before = pattern.has(kBrackets)                         ? (is_negative ? "<" : blank)
                        : pattern.has(kSign)                           ? (sign_trails ? "" : sign)
                        : pattern.has(kMinus) || pattern.has(kAnySign) ? ""
                        : is_negative                                  ? sign
                                                                       : blank;
    const Text after = pattern.has(kBrackets) ? (is_negative ? ">" : blank) : sign_trails ? sign : "";

    // A point with no digit after it is left out, unless FM has dropped them or the number does not fit.
    const bool has_point = pattern.fraction > 0 || (pattern.has(kPoint) && cells.starts_with('#'));
    const std::size_t places = pattern.whole + has_point + pattern.fraction;
    const std::size_t last = Text(cells).substr(0, places).find_last_not_of('\0');
    bool has_begun = false;
    for (std::size_t next = 0; const auto& [part, written] : pattern.pieces) {
        if (part == kDigit || part == kZero || part == kPoint) {
            if (next == places || pattern.has(kRoman)) continue;
            const char cell = cells[next];
            if (cell != ' ' && !std::exchange(has_begun, true)) out += before;
            if (cell != '\0') out += cell == ' ' ? blank : Text(&cell, 1);
            if (next++ == last) out += after;
        } else if (part == kRoman) {
            append_roman(out,
                         is_negative ? 0 : parse_whole<Int>(digits.substr(0, digits.find('.'))).value_or(0),
                         pattern, written[0] == 'r');
        } else if (part == kOrdinal && !is_negative && !pattern.has(kPoint) && !pattern.has(kRoman) &&
                   !cells.starts_with('#')) {
            if (last == Text::npos || !is_digit(cells[last]))
                fail(sqlstate::kInvalidTextRepresentation, "an ordinal suffix needs a digit before it");
            const Text suffix = ordinal_suffix(
                parse_whole<Int>(Text(digits).substr(std::max<std::size_t>(digits.size(), 3) - 3,
                                                     digits.size() > 2 ? 2 : 1))
                    .value_or(0));
            out += written[0] == 't' ? std::string(suffix) : to_upper(suffix);
        } else {
            out += part == kText                     ? written
                   : part == kComma                  ? (has_begun ? "," : blank)
                   : part == kCurrency               ? " "
                   : part == kAnySign                ? sign
                   : part == kMinus || part == kPlus ? (is_negative == (part == kMinus) ? sign : blank)
                                                     : "";
        }
    }
}

void append_exact(TextBuffer& out, Numeric value, const NumberPattern& pattern) {
    if (pattern.has(NumberPart::kExponent)) return append_scientific(out, value, pattern);
    const std::string digits = value.is_nan()      ? "NaN"
                               : value.is_finite() ? rounded_digits(value, pattern.fraction, pattern.shift)
                                                   : std::string(pattern.whole + 1, '9');
    append_by_pattern(out, digits, value.sign() < 0 && digits.find_first_not_of("0.") != std::string::npos,
                      pattern);
}

/// It is rounded in binary, keeps its sign at zero, and shows no more digits than it has.
void append_inexact(TextBuffer& out, double value, std::size_t precision, NumberPattern& pattern) {
    if (!std::isfinite(value)) return append_exact(out, to_numeric(value, 1), pattern);
    if (pattern.has(NumberPart::kExponent)) {
        out += fmt::format("{: .{}e}", value, pattern.fraction);
        return;
    }
    value *= std::pow(10.0, pattern.shift);
    const std::size_t whole = fmt::format("{:.0f}", std::abs(value)).size();
    const std::size_t asked =
        std::exchange(pattern.fraction, std::min(pattern.fraction, precision - std::min(whole, precision)));
    append_by_pattern(
        out, fmt::format("{:.{}f}{}", std::abs(value), pattern.fraction, pattern.fraction == 0 ? "." : ""),
        std::signbit(value), pattern);
    pattern.fraction = asked;
}

void number_to_char(const Invocation& call) {
    const Vector& values = *call.args[0];
    NumberPattern pattern(&call.arena);
    Text parsed;
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        if (const Text text = call.args[1]->data<Text>()[row]; text != parsed) pattern.parse(parsed = text);
        const Form form = values.type().form();
        if (form == Form::kFloat) {
            append_inexact(out, values.data<double>()[row],
                           values.type().is(TypeId::kReal) ? FLT_DIG : DBL_DIG, pattern);
        } else if (form == Form::kInt && pattern.has(NumberPart::kExponent)) {
            append_inexact(out, static_cast<double>(values.data<Int>()[row]), DBL_DIG, pattern);
        } else {
            append_exact(out,
                         form == Form::kInt ? Numeric{values.data<Int>()[row]} : values.data<Numeric>()[row],
                         pattern);
        }
        return true;
    });
}

std::optional<Numeric> number_from_char(const Invocation& call, Text text, Text written) {
    using enum NumberPart;
    if (written.empty()) return {};
    NumberPattern pattern(&call.arena);
    pattern.parse(written);
    if (pattern.has(kExponent) || pattern.has(kRoman))
        fail(sqlstate::kFeatureNotSupported, "EEEE and RN are not supported for input");
    TextBuffer digits(&call.arena);
    char sign = 0;
    const auto take_number_sign = [&](bool takes_plus = true) {
        if (take_prefix(text, "-") || (pattern.has(kBrackets) && take_prefix(text, "<"))) return sign = '-';
        return takes_plus && take_prefix(text, "+") ? sign = '+' : '\0';
    };
    const auto pass_unless_data = [&] {
        if (!text.empty() && Text("0123456789.,+-").find(text[0]) == Text::npos)
            text.remove_prefix(character_bytes(text[0]));
    };
    for (const auto& [part, piece] : pattern.pieces) {
        if (text.empty()) break;
        if (part == kDigit || part == kZero || part == kPoint) {
            take_prefix(text, " ");
            if (sign == 0 && digits.empty()) take_number_sign();
            if (text.empty()) break;
            const std::size_t point = digits.find('.');
            const bool is_wanted = is_digit(text[0])
                                       ? point == Text::npos || digits.size() - point <= pattern.fraction
                                       : text[0] == '.' && pattern.has(kPoint) && point == Text::npos;
            if (is_wanted) digits += text[0];
            if (!is_wanted && sign == 0 && !digits.empty() &&
                (pattern.has(kMinus) || pattern.has(kPlus) || pattern.has(kAnySign)) && take_number_sign())
                continue;
            text.remove_prefix(character_bytes(text[0]));
            if (is_wanted && sign == 0 && pattern.has(kSign)) take_number_sign();
        } else if (part == kComma) {
            take_prefix(text, ",");
        } else if (part == kText) {
            text.remove_prefix(character_bytes(text[0]));
        } else if (part == kCurrency || part == kOrdinal ||
                   ((part == kMinus || part == kPlus || part == kAnySign) &&
                    !take_number_sign(part != kMinus))) {
            for (std::size_t i = 0; i < (part == kOrdinal ? 2U : 1U); ++i) pass_unless_data();
        }
    }
    const std::optional<Numeric> value = parse_numeric(digits);
    if (!value)
        fail(sqlstate::kInvalidTextRepresentation, "invalid input syntax for type numeric: \" {}\"",
             Text(digits));
    const Numeric shifted =
        pattern.shift == 0 ? *value
                           : multiply(*value, power(Numeric{10}, Numeric{-static_cast<Int>(pattern.shift)}));
    return sign == '-' ? negate(shifted) : shifted;
}

}  // namespace

std::span<const Overload> number_pattern_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<number_to_char>("to_char", {kInteger, kText}, kText),
        overload<number_to_char>("to_char", {kBigint, kText}, kText),
        overload<number_to_char>("to_char", {kNumeric, kText}, kText),
        overload<number_to_char>("to_char", {kReal, kText}, kText),
        overload<number_to_char>("to_char", {kDouble, kText}, kText),
        overload<number_from_char>("to_number", {kText, kText}, kNumeric),
    };
    return kTable;
}

}  // namespace sortie::engine
