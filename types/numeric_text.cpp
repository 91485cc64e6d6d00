// Reading and printing numerics.

#include <fmt/compile.h>
#include <algorithm>
#include <array>
#include "types/ascii.hpp"
#include "types/numeric.hpp"
#include "types/wide_decimal.hpp"

namespace sortie::engine {

std::optional<Numeric> parse_numeric(std::string_view text) {
    text = trim_spaces(text);
    if (equal_ignoring_case(text, "nan")) return kNotANumber;
    const int sign = take_sign(text) ? -1 : 1;
    if (equal_ignoring_case(text, "infinity") || equal_ignoring_case(text, "inf"))
        return Numeric{sign, Numeric::kInfinite};

    Int128 coefficient = 0;
    int first_dropped = -1;  // the 39th digit, which decides the rounding
    std::int64_t scale = 0;
    bool has_point = false;
    bool has_digit = false;
    std::size_t at = 0;
    for (; at < text.size(); ++at) {
        const char c = text[at];
        if (is_digit(c)) {
            has_digit = true;
            if (coefficient < power_of_ten(kNumericDigits - 1)) {
                coefficient = coefficient * 10 + (c - '0');
                scale += has_point;
            } else {
                if (first_dropped < 0) first_dropped = c - '0';
                scale -= !has_point;
            }
        } else if (c == '.' && !has_point) {
            has_point = true;
        } else if (c != '_' || at == 0 || !is_digit(text[at - 1]) || at + 1 == text.size() ||
                   !is_digit(text[at + 1])) {
            break;
        }
    }
    if (!has_digit) return {};
    if (at < text.size()) {
        const std::optional<int> exponent = parse_whole<int>(text.substr(at + 1));
        if (to_lower(text[at]) != 'e' || !exponent) return {};
        scale -= *exponent;
    }
    if (first_dropped < 0 && scale >= 0 && scale <= kMaxNumericScale) {
        return Numeric{sign * coefficient, static_cast<std::uint8_t>(scale)};
    }
    const int bounded =
        static_cast<int>(std::clamp<std::int64_t>(scale, -kMaxNumericScale, 2 * kMaxNumericScale));
    if (first_dropped < 0) return narrow({sign * coefficient, bounded});
    return narrow({(BigInt(coefficient) * 10 + first_dropped) * sign, bounded + 1});
}

void append_numeric(std::pmr::string& out, Numeric value) {
    if (value.coefficient < 0) out += '-';
    if (!value.is_finite()) {
        out += value.is_nan() ? "NaN" : "Infinity";
        return;
    }
    std::array<char, kNumericDigits + 2> buffer;
    const auto magnitude = value.magnitude();
    const auto word = static_cast<std::uint64_t>(magnitude);
    const char* end = word == magnitude ? fmt::format_to(buffer.data(), FMT_COMPILE("{}"), word)
                                        : fmt::format_to(buffer.data(), FMT_COMPILE("{}"), magnitude);
    const std::string_view digits(buffer.data(), end);
    const std::size_t whole = digits.size() - std::min<std::size_t>(digits.size(), value.scale);
    if (whole > 0 && value.scale > 0) {
        std::shift_right(buffer.begin() + whole, buffer.begin() + digits.size() + 1, 1);
        buffer[whole] = '.';
        out.append(buffer.data(), digits.size() + 1);
        return;
    }
    out += whole == 0 ? "0" : digits;
    if (value.scale == 0) return;
    out += '.';
    out.append(value.scale - digits.size(), '0');
    out += digits;
}

}  // namespace sortie::engine
