#include "types/text_form.hpp"

#include <cassert>
#include <charconv>
#include <cmath>

#include "types/arena_copy.hpp"
#include "types/array_text.hpp"
#include "types/array_value.hpp"
#include "types/ascii.hpp"
#include "types/bytea_text.hpp"
#include "types/datetime_text.hpp"
#include "types/failure.hpp"
#include "types/json_parser.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

[[noreturn]] void fail_syntax(std::string_view text, Type type) {
    fail(sqlstate::kInvalidTextRepresentation, "invalid input syntax for type {}: \"{}\"", type_name(type.id),
         text);
}

std::int64_t read_boolean(std::string_view text, Type type) {
    const std::string word = to_lower(trim_spaces(text));
    if (is_among(word, "t tr tru true y ye yes on 1")) return 1;
    if (is_among(word, "f fa fal fals false n no of off 0")) return 0;
    fail_syntax(text, type);
}

/// With spaces, underscores or a prefix such as 0x. Saturates above 64 bits.
Int128 read_decorated_integer(std::string_view text, Type type) {
    std::string_view rest = trim_spaces(text);
    const bool negative = take_sign(rest);
    const char prefix = rest.size() > 2 && rest[0] == '0' ? to_lower(rest[1]) : '\0';
    const int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
    if (base != 10) rest.remove_prefix(2);
    if (rest.empty() || (base == 10 && rest.front() == '_')) fail_syntax(text, type);
    Int128 value = 0;
    for (std::size_t at = 0; at < rest.size(); ++at) {
        if (rest[at] == '_' && at + 1 < rest.size()) ++at;
        const int digit = hex_value(rest[at]);
        if (digit < 0 || digit >= base) fail_syntax(text, type);
        value = std::min(value * base + digit, Int128{1} << 64);
    }
    return negative ? -value : value;
}

template <class Stored>
std::int64_t read_integer(std::string_view text, Type type) {
    if (const std::optional<Stored> plain = parse_whole<Stored>(text)) [[likely]]
        return *plain;
    const Int128 value = read_decorated_integer(text, type);
    if (value != static_cast<Stored>(value)) {
        fail(sqlstate::kNumericValueOutOfRange, "value \"{}\" is out of range for type {}", text,
             type_name(type));
    }
    return static_cast<Stored>(value);
}

template <class Stored>
double read_float(std::string_view text, Type type) {
    std::string_view number = trim_spaces(text);
    if (number.starts_with('+') && !number.starts_with("+-")) number.remove_prefix(1);
    Stored value = 0;
    const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
    if (error == std::errc::invalid_argument || end != number.data() + number.size()) fail_syntax(text, type);
    if (error != std::errc{})
        fail(sqlstate::kNumericValueOutOfRange, "\"{}\" is out of range for type {}", text, type_name(type));
    return value;
}

// g++ 12 does not instantiate a function that is named only as a template's argument.
template std::int64_t read_integer<std::int16_t>(std::string_view, Type);
template std::int64_t read_integer<std::int32_t>(std::string_view, Type);
template std::int64_t read_integer<std::int64_t>(std::string_view, Type);
template double read_float<float>(std::string_view, Type);
template double read_float<double>(std::string_view, Type);

Numeric read_numeric(std::string_view text, Type type) {
    const auto value = parse_numeric(text);
    if (!value) fail_syntax(text, type);
    return type.precision < 0 ? *value : constrain(*value, type.precision, type.scale);
}

std::string_view read_text(std::string_view text, Type type) {
    if (type.precision < 0) return text;
    const std::size_t end = character_offset(text, static_cast<std::size_t>(type.precision));
    if (text.find_first_not_of(' ', end) != std::string_view::npos) {
        fail(sqlstate::kStringDataRightTruncation, "value too long for type {}", type_name(type));
    }
    return text.substr(0, end);
}

Interval read_interval(std::string_view text, Type type) {
    Interval value = parse_interval(text);
    value.microseconds = round_microseconds(value.microseconds, type.precision);
    return value;
}

void read_bytea(std::pmr::string& out, std::string_view text, Type /*type*/) {
    if (take_prefix(text, "\\x")) return decode_hex(out, text);
    decode_escape(out, text);
}

std::string_view read_char(std::string_view text, Type type) {
    return read_text(text.substr(0, text.find_last_not_of(' ') + 1), type);
}

void read_uuid(std::pmr::string& out, std::string_view text, Type type) {
    std::string_view rest = text;
    const bool has_braces = take_prefix(rest, "{");
    for (std::size_t i = 0; i < kUuidBytes; ++i) {
        if (i > 0 && i % 2 == 0) take_prefix(rest, "-");
        if (rest.size() < 2 || hex_value(rest[0]) < 0 || hex_value(rest[1]) < 0) fail_syntax(text, type);
        out += static_cast<char>(hex_value(rest[0]) * 16 + hex_value(rest[1]));
        rest.remove_prefix(2);
    }
    if (rest != (has_braces ? "}" : "")) fail_syntax(text, type);
}

void read_json(std::pmr::string& out, std::string_view text, Type /*type*/) {
    check_json(text, out.get_allocator().resource());
    out += text;
}

void read_jsonb(std::pmr::string& out, std::string_view text, Type /*type*/) { append_jsonb(out, text); }

void print_boolean(std::pmr::string& out, Type /*type*/, std::int64_t value) {
    out += value != 0 ? 't' : 'f';
}

void print_integer(std::pmr::string& out, Type /*type*/, std::int64_t value) {
    std::array<char, 20> text;
    out += std::string_view(text.data(), std::to_chars(text.begin(), text.end(), value).ptr);
}

void print_float(std::pmr::string& out, Type type, double value) {
    if (!std::isfinite(value)) {
        out += std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
        return;
    }
    const bool is_real = type.id == TypeId::kReal;
    const double size = std::fabs(value);
    const bool plain = size == 0 || (is_real ? size >= 1e-4F && size < 1e6 : size >= 1e-4 && size < 1e15);
    const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
    std::array<char, 32> text;
    out += std::string_view(
        text.data(), is_real ? std::to_chars(text.begin(), text.end(), static_cast<float>(value), format).ptr
                             : std::to_chars(text.begin(), text.end(), value, format).ptr);
}

void print_numeric(std::pmr::string& out, Type /*type*/, Numeric value) { append_numeric(out, value); }
void print_datetime(std::pmr::string& out, Type type, std::int64_t value, const TimeZone& zone) {
    append_datetime(out, type.id, value, zone);
}
void print_interval(std::pmr::string& out, Type /*type*/, Interval value) { append_interval(out, value); }
void print_text(std::pmr::string& out, Type /*type*/, std::string_view value) { out += value; }
void print_bytea(std::pmr::string& out, Type /*type*/, std::string_view value) {
    encode_hex(out += "\\x", value);
}

void print_time(std::pmr::string& out, Type /*type*/, std::int64_t value) {
    append_clock(out, static_cast<std::uint64_t>(value));
}

void print_char(std::pmr::string& out, Type type, std::string_view value) {
    const auto width = static_cast<std::size_t>(std::max(type.precision, 0));
    out.append(value).append(width - std::min(width, count_characters(value)), ' ');
}

void print_uuid(std::pmr::string& out, Type /*type*/, std::string_view value) {
    for (std::size_t i = 0; i < value.size(); i += 2)
        encode_hex(out += i >= 4 && i <= 10 ? "-" : "", value.substr(i, 2));
}

/// Passes the zone to those that take one.
template <auto F, class... Args>
auto call_in_zone(const TimeZone& zone, Args&&... args) {
    if constexpr (std::is_invocable_v<decltype(F), Args...>) {
        return F(std::forward<Args>(args)...);
    } else {
        return F(std::forward<Args>(args)..., zone);
    }
}

template <auto Read, auto Print>
struct TextForm {
    static constexpr auto read = Read;
    static constexpr auto print = Print;
    /// A reader returns its value, unless that is bytes other than those of the text: those it appends.
    static constexpr bool kAppendsBytes =
        !std::is_invocable_v<decltype(Read), std::string_view, Type> &&
        !std::is_invocable_v<decltype(Read), std::string_view, Type, TimeZone>;
    template <class Held>
    static constexpr bool kPrints =
        std::is_same_v<decltype(Print), void (*)(std::pmr::string&, Type, Held)> ||
        std::is_same_v<decltype(Print), void (*)(std::pmr::string&, Type, Held, const TimeZone&)>;
};

/// The reader and the printer of each type. Passing `visit` through the stack would cost as much as printing.
template <class Visit>
[[gnu::always_inline]] inline auto with_text_form(Type type, Visit visit) {
    if (type.is_array) return visit(TextForm<read_array, print_array>{});
    switch (type.id) {
        case TypeId::kBoolean: return visit(TextForm<read_boolean, print_boolean>{});
        case TypeId::kSmallint: return visit(TextForm<read_integer<std::int16_t>, print_integer>{});
        case TypeId::kInteger: return visit(TextForm<read_integer<std::int32_t>, print_integer>{});
        case TypeId::kBigint: return visit(TextForm<read_integer<std::int64_t>, print_integer>{});
        case TypeId::kReal: return visit(TextForm<read_float<float>, print_float>{});
        case TypeId::kDouble: return visit(TextForm<read_float<double>, print_float>{});
        case TypeId::kNumeric: return visit(TextForm<read_numeric, print_numeric>{});
        case TypeId::kBytea: return visit(TextForm<read_bytea, print_bytea>{});
        case TypeId::kDate:
        case TypeId::kTimestamp:
        case TypeId::kTimestamptz: return visit(TextForm<parse_datetime, print_datetime>{});
        case TypeId::kInterval: return visit(TextForm<read_interval, print_interval>{});
        case TypeId::kTime: return visit(TextForm<parse_time_of_day, print_time>{});
        case TypeId::kChar: return visit(TextForm<read_char, print_char>{});
        case TypeId::kUuid: return visit(TextForm<read_uuid, print_uuid>{});
        case TypeId::kJson: return visit(TextForm<read_json, print_text>{});
        case TypeId::kJsonb: return visit(TextForm<read_jsonb, print_text>{});
        case TypeId::kUnknown:
        case TypeId::kText: break;
    }
    return visit(TextForm<read_text, print_text>{});
}

template <class Own>
void parse_into(std::string_view text, Vector& out, std::size_t row,
                [[maybe_unused]] GenerationContext& arena, const TimeZone& zone) {
    if constexpr (Own::kAppendsBytes) {
        std::pmr::string bytes(&arena);
        call_in_zone<Own::read>(zone, bytes, text, out.type());
        out.data<std::string_view>()[row] = copy_to(arena, bytes);
    } else {
        auto value = call_in_zone<Own::read>(zone, text, out.type());
        out.data<decltype(value)>()[row] = value;
    }
}

}  // namespace

Value parse_value(std::string_view text, Type type, const TimeZone& zone) {
    return with_text_form(type, [&]<class Own>(Own) -> Value {
        if constexpr (Own::kAppendsBytes) {
            std::pmr::string bytes;
            call_in_zone<Own::read>(zone, bytes, text, type);
            return std::string(bytes);
        } else {
            return value_of(call_in_zone<Own::read>(zone, text, type));
        }
    });
}

TextParser text_parser(Type type) {
    return with_text_form(type, []<class Own>(Own) -> TextParser { return parse_into<Own>; });
}

template <class Held>
void append_text(std::pmr::string& out, Type type, Held value, const TimeZone& zone) {
    with_text_form(type, [&]<class Own>(Own) {
        if constexpr (Own::template kPrints<Held>) {
            call_in_zone<Own::print>(zone, out, type, value);
        } else {
            assert(false && "the value is not in the form of its type");
        }
    });
}

template void append_text(std::pmr::string&, Type, std::int64_t, const TimeZone&);
template void append_text(std::pmr::string&, Type, double, const TimeZone&);
template void append_text(std::pmr::string&, Type, Numeric, const TimeZone&);
template void append_text(std::pmr::string&, Type, Interval, const TimeZone&);
template void append_text(std::pmr::string&, Type, std::string_view, const TimeZone&);

void append_text(std::pmr::string& out, const Vector& column, std::size_t row, const TimeZone& zone) {
    with_form(column.type().form(),
              [&]<class T>(T) { append_text(out, column.type(), column.data<T>()[row], zone); });
}

std::string to_text(const Value& value, Type type, const TimeZone& zone) {
    if (is_null(value)) return "NULL";
    std::pmr::string text;
    with_form(type.form(), [&]<class T>(T) { append_text(text, type, value_as<T>(value), zone); });
    return std::string(text);
}

}  // namespace sortie::engine
