// Functions that turn values of other types into text.

#include <charconv>

#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/identifier.hpp"
#include "types/text_form.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

void quote_literal(TextBuffer& out, Text text) {
    out += text.find('\\') == Text::npos ? "'" : "E'";
    for (const char c : text) out.append(c == '\'' || c == '\\' ? 2 : 1, c);
    out += '\'';
}

/// Calls `write` for each row whose first `Required` arguments are not NULL.
template <std::size_t Required, auto Write>
void write_rows(const Invocation& call) {
    TextBuffer out(&call.arena);
    for (const RowIndex row : call.rows) {
        if (Required > 0 && call.args[0]->is_null(row)) {
            call.result.set_null(row);
            continue;
        }
        out.clear();
        Write(out, Required > 0 ? call.args[0]->data<Text>()[row] : "", call.args.subspan(Required), row,
              call.environment.zone);
        store_result(call.result, row, keep_text(call, out));
    }
}

void write_joined(TextBuffer& out, Text separator, std::span<const Vector* const> values, RowIndex row,
                  const TimeZone& zone) {
    Text before;
    for (const Vector* value : values) {
        if (!value->is_null(row)) append_text(out += std::exchange(before, separator), *value, row, zone);
    }
}

void write_specified(TextBuffer& out, char specifier, const Vector& value, RowIndex row,
                     const TimeZone& zone) {
    TextBuffer text(out.get_allocator());
    if (!value.is_null(row)) append_text(text, value, row, zone);
    if (specifier == 's') {
        out += text;
    } else if (specifier == 'L' && value.is_null(row)) {
        out += "NULL";
    } else if (specifier == 'L') {
        quote_literal(out, text);
    } else if (specifier == '*') {
        fail(sqlstate::kFeatureNotSupported, "a width from an argument of format() is not supported");
    } else if (specifier != 'I') {
        fail(sqlstate::kInvalidParameterValue, "unrecognized format() type specifier");
    } else if (value.is_null(row)) {
        fail(sqlstate::kNullValueNotAllowed, "null values cannot be formatted as an SQL identifier");
    } else {
        out += quote_identifier(text);
    }
}

/// %[position$][-][width]s, I or L.
void write_formatted(TextBuffer& out, Text format, std::span<const Vector* const> values, RowIndex row,
                     const TimeZone& zone) {
    const auto skip = [&](Text prefix) { return take_prefix(format, prefix); };
    const auto number = [&] {
        std::uint32_t value = 0;
        format = {std::from_chars(format.begin(), format.end(), value).ptr, format.end()};
        return value;
    };
    for (std::size_t next = 0; !format.empty();) {
        if (!skip("%") || format.starts_with('%')) {
            out += format.front();
            format.remove_prefix(1);
            continue;
        }
        std::size_t width = number();
        if (skip("$")) next = std::exchange(width, 0) - 1;
        const bool to_left = skip("-");
        if (width == 0) width = number();
        if (format.empty()) fail(sqlstate::kInvalidParameterValue, "unterminated format() type specifier");
        if (next >= values.size()) fail(sqlstate::kInvalidParameterValue, "too few arguments for format()");
        const std::size_t start = out.size();
        write_specified(out, format.front(), *values[next++], row, zone);
        format.remove_prefix(1);
        out.insert(to_left ? out.size() : start,
                   width - std::min(width, count_characters(Text(out).substr(start))), ' ');
    }
}

void quote_nullable(const Invocation& call) {
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        write_specified(out, 'L', *call.args[0], row, {});
        return true;
    });
}

/// A negative number is given in two's complement.
template <int Base>
void in_base(TextBuffer& out, const Invocation& call, Int value) {
    const std::uint64_t bits = call.args[0]->type().is(TypeId::kInteger) ? static_cast<std::uint32_t>(value)
                                                                         : static_cast<std::uint64_t>(value);
    std::array<char, 64> digits;
    out += Text(digits.data(), std::to_chars(digits.begin(), digits.end(), bits, Base).ptr);
}

/// The second argument is there for its type.
void input_is_valid(const Invocation& call) {
    Vector value(call.args[1]->type(), call.arena);
    const TextParser parse = text_parser(value.type());
    const auto is_valid = [&](Text text) {
        try {
            value.reset(1);
            parse(text, value, 0, call.arena, call.environment.zone);
            return true;
        } catch (const Error& error) {
            if (!error.sqlstate().starts_with("22")) throw;
            return false;
        }
    };
    for (const RowIndex row : call.rows) {
        const std::optional<Text> text = optional_argument<Text>(call, 0, row);
        store_result(call.result, row, text ? std::optional(is_valid(*text)) : std::nullopt);
    }
}

}  // namespace

std::span<const Overload> formatting_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<write_rows<0, write_joined>>("concat", {kAnyElement}, kText)
            .variadic()
            .reading_zone()
            .taking_nulls()
            .never_failing(),
        overload<write_rows<1, write_joined>>("concat_ws", {kText, kAnyElement}, kText)
            .variadic()
            .reading_zone()
            .taking_nulls(),
        overload<write_rows<1, write_formatted>>("format", {kText}, kText),
        overload<write_rows<1, write_formatted>>("format", {kText, kAnyElement}, kText)
            .variadic()
            .reading_zone()
            .taking_nulls(),
        overload<quote_literal>("quote_literal", {kText}, kText),
        overload<quote_nullable>("quote_nullable", {kText}, kText).taking_nulls(),
        overload<in_base<2>>("to_bin", {kInteger}, kText),
        overload<in_base<2>>("to_bin", {kBigint}, kText),
        overload<in_base<8>>("to_oct", {kInteger}, kText),
        overload<in_base<8>>("to_oct", {kBigint}, kText),
        overload<in_base<16>>("to_hex", {kInteger}, kText),
        overload<in_base<16>>("to_hex", {kBigint}, kText),
        overload("PADDED", {kChar}, kText,
                 [](TextBuffer& out, const Invocation& call, Text text) {
                     append_text(out, call.args[0]->type(), text, {});
                 })
            .never_failing(),
        overload<input_is_valid>("IS VALID", {kText, kAnyElement}, kBoolean).variadic().taking_nulls(),
        overload("quote_ident", {kText}, kText,
                 [](TextBuffer& out, Text name) { out += quote_identifier(name); }),
    };
    return kTable;
}

}  // namespace sortie::engine
