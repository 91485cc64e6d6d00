// Functions on text, and on bytea where only the unit differs. As in PostgreSQL's "C" locale, only
// ASCII letters have a case.

#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/md5.hpp"
#include "types/number_checks.hpp"
#include "types/short_copy.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

/// Returns the end of the copy.
char* put(Text text, char* out) {
    copy_short(out, text.data(), text.size());
    return out + text.size();
}

/// Copies what it has written so far, so a short text takes few steps.
char* put_copies(const Invocation& call, Text text, Int count, char* const start) {
    constexpr std::ptrdiff_t kLargestStep = 64 * kKiB;
    char* const end = start + count * std::ssize(text);
    for (char* out = start; out < end;) {
        out = put(text.substr(0, static_cast<std::size_t>(end - out)), out);
        if (out - start <= kLargestStep) {
            text = {start, out};
        } else {
            call.limits.spend(text.size());
        }
    }
    return end;
}

struct Characters {
    static Int count(Text text) { return static_cast<Int>(count_characters(text)); }
    static std::size_t offset(Text text, Int units) {
        return character_offset(text, static_cast<std::size_t>(std::max<Int>(units, 0)));
    }
    static Text first(Text text) { return text.substr(0, character_bytes(text.front())); }
    static Text last(Text text) {
        std::size_t start = text.size() - 1;
        while (start > 0 && is_continuation(text[start])) --start;
        return text.substr(start);
    }
};

struct Octets {
    static Int count(Text bytes) { return std::ssize(bytes); }
    static std::size_t offset(Text bytes, Int units) {
        return static_cast<std::size_t>(std::clamp<Int>(units, 0, count(bytes)));
    }
    static Text first(Text bytes) { return bytes.substr(0, 1); }
    static Text last(Text bytes) { return bytes.substr(bytes.size() - 1); }
};

template <class Unit>
Text substring_from(Text text, Int start) {
    return text.substr(Unit::offset(text, start - 1));
}

template <class Unit>
Text substring_for(Text text, Int start, Int count) {
    if (count < 0) fail(sqlstate::kSubstringError, "negative substring length not allowed");
    text = substring_from<Unit>(text, start);
    return text.substr(0, Unit::offset(text, count + std::min<Int>(start - 1, 0)));
}

template <class Unit>
Int position_in(Text text, Text part) {
    const std::size_t found = find_text(text, part);
    return found == Text::npos ? 0 : Unit::count(text.substr(0, found)) + 1;
}

template <class Unit, bool Left, bool Right>
Text trim_these(const Invocation& call, Text text, Text unwanted) {
    const auto is_unwanted = [&](Text unit) {
        if (unwanted.size() > CallLimits::kLargeValue) call.limits.spend(unwanted.size());
        return unwanted.find(unit) != Text::npos;
    };
    while (Left && !text.empty() && is_unwanted(Unit::first(text)))
        text.remove_prefix(Unit::first(text).size());
    while (Right && !text.empty() && is_unwanted(Unit::last(text)))
        text.remove_suffix(Unit::last(text).size());
    return text;
}

template <bool Left, bool Right>
Text trim_blanks(const Invocation& call, Text text) {
    return trim_these<Octets, Left, Right>(call, text, " ");
}

Text left_part(Text text, Int count) {
    return text.substr(0, Characters::offset(text, count < 0 ? Characters::count(text) + count : count));
}
Text right_part(Text text, Int count) {
    return text.substr(Characters::offset(text, count < 0 ? -count : Characters::count(text) - count));
}

void concatenate(const Invocation& call) {
    for (const RowIndex row : call.rows) {
        std::size_t size = 0;
        for (const Vector* arg : call.args) size += arg->data<Text>()[row].size();
        char* out = allocate_text(call, size);
        store_result(call.result, row, Text(out, size));
        for (const Vector* arg : call.args) out = put(arg->data<Text>()[row], out);
    }
}

Text repeat_text(const Invocation& call, Text text, Int count) {
    if (text.empty() || count <= 0) return "";
    char* const start = allocate_text(call, Int128{count} * text.size());
    return {start, put_copies(call, text, count, start)};
}

template <bool Left>
Text pad_with(const Invocation& call, Text text, Int length, Text fill) {
    text = text.substr(0, Characters::offset(text, length));
    const Int missing = length - Characters::count(text);
    if (missing <= 0 || fill.empty()) return text;
    const Int repeats = missing / Characters::count(fill);
    const Text last = left_part(fill, missing % Characters::count(fill));
    char* const start = allocate_text(call, Int128{repeats} * fill.size() + last.size() + text.size());
    char* end = Left ? start : put(text, start);
    end = put(last, put_copies(call, fill, repeats, end));
    return {start, Left ? put(text, end) : end};
}

template <bool Left>
Text pad_with_blanks(const Invocation& call, Text text, Int length) {
    return pad_with<Left>(call, text, length, " ");
}

template <char (*Map)(char)>
void map_case(TextBuffer& out, Text text) {
    for (char& c : out = text) c = Map(c);
}

void capitalize(TextBuffer& out, Text text) {
    bool in_word = false;
    for (char& c : out = text)
        c = std::exchange(in_word, is_letter(c) || is_digit(c)) ? to_lower(c) : to_upper(c);
}

void reverse_text(TextBuffer& out, Text text) {
    for (; !text.empty(); text.remove_suffix(Characters::last(text).size())) out += Characters::last(text);
}

void replace_all(TextBuffer& out, Text text, Text from, Text to) {
    for (std::size_t found; !from.empty() && (found = find_text(text, from)) != Text::npos;
         text.remove_prefix(found + from.size())) {
        out.append(text.substr(0, found)).append(to);
    }
    out += text;
}

void translate_characters(const Invocation& call) {
    TextBuffer out(&call.arena);
    for_each_row<Text, Text, Text>(call, [&](RowIndex row, Text text, Text from, Text to) {
        for (out.clear(); !text.empty(); text.remove_prefix(Characters::first(text).size())) {
            call.limits.spend(from.size());
            const Int place = position_in<Characters>(from, Characters::first(text));
            out += place == 0 ? Characters::first(text) : substring_for<Characters>(to, place, 1);
        }
        store_result(call.result, row, keep_text(call, out));
    });
}

void overlay_for(TextBuffer& out, Text text, Text part, Int start, Int count) {
    out.append(substring_for<Characters>(text, 1, start - 1))
        .append(part)
        .append(substring_from<Characters>(text, start + count));
}

Text split_part(Text text, Text separator, Int field) {
    if (field == 0) fail(sqlstate::kInvalidParameterValue, "field position must not be zero");
    const auto next = [&](Text rest) { return separator.empty() ? Text::npos : find_text(rest, separator); };
    if (field < 0) {
        field += 2;
        for (Text rest = text; next(rest) != Text::npos; ++field)
            rest.remove_prefix(next(rest) + separator.size());
    }
    for (; field > 1 && next(text) != Text::npos; --field) text.remove_prefix(next(text) + separator.size());
    return field == 1 ? text.substr(0, next(text)) : "";
}

Int first_code_point(Text text) {
    if (text.empty()) return 0;
    const Text bytes = Characters::first(text);
    Int code = bytes.front() & (bytes.size() == 1 ? 0x7F : 0x7F >> bytes.size());
    for (const char byte : bytes.substr(1)) code = code << 6 | (byte & 0x3F);
    return code;
}

void character_of(TextBuffer& out, Int code) {
    if (code < 0) fail(sqlstate::kInvalidParameterValue, "character number must be positive");
    if (code == 0) fail(sqlstate::kProgramLimitExceeded, "null character not permitted");
    if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
        fail(sqlstate::kProgramLimitExceeded, "requested character not valid for encoding: {}", code);
    }
    out += encode_utf8(static_cast<char32_t>(code));
}

Text md5_text(const Invocation& call, Text bytes) {
    const auto digest = md5(bytes);
    return copy_to(call.arena, {digest.data(), digest.size()});
}

Int bit_count(Text bytes) { return checked_integer(Int128{8} * bytes.size(), TypeId::kInteger); }
bool has_prefix(Text text, Text prefix) { return text.starts_with(prefix); }

}  // namespace

std::span<const Overload> text_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<concatenate>("||", {kText, kText}, kText).never_failing(),
        overload<Characters::count>("length", {kText}, kInteger).never_failing(),
        overload<Characters::count>("char_length", {kText}, kInteger).never_failing(),
        overload<Characters::count>("character_length", {kText}, kInteger).never_failing(),
        overload<Octets::count>("octet_length", {kText}, kInteger).never_failing(),
        overload<bit_count>("bit_length", {kText}, kInteger),
        overload<substring_from<Characters>>("substr", {kText, kInteger}, kText),
        overload<substring_from<Characters>>("substring", {kText, kInteger}, kText),
        overload<substring_for<Characters>>("substr", {kText, kInteger, kInteger}, kText),
        overload<substring_for<Characters>>("substring", {kText, kInteger, kInteger}, kText),
        overload<left_part>("left", {kText, kInteger}, kText).never_failing(),
        overload<right_part>("right", {kText, kInteger}, kText).never_failing(),
        overload<position_in<Characters>>("strpos", {kText, kText}, kInteger).never_failing(),
        overload<position_in<Characters>>("position", {kText, kText}, kInteger).never_failing(),
        overload<has_prefix>("starts_with", {kText, kText}, kBoolean).never_failing(),
        overload<has_prefix>("^@", {kText, kText}, kBoolean).never_failing(),
        overload<split_part>("split_part", {kText, kText, kInteger}, kText),
        overload<trim_blanks<true, true>>("btrim", {kText}, kText).never_failing(),
        overload<trim_blanks<true, false>>("ltrim", {kText}, kText).never_failing(),
        overload<trim_blanks<false, true>>("rtrim", {kText}, kText).never_failing(),
        overload<trim_these<Characters, true, true>>("btrim", {kText, kText}, kText).never_failing(),
        overload<trim_these<Characters, true, false>>("ltrim", {kText, kText}, kText).never_failing(),
        overload<trim_these<Characters, false, true>>("rtrim", {kText, kText}, kText).never_failing(),
        overload<pad_with_blanks<true>>("lpad", {kText, kInteger}, kText),
        overload<pad_with_blanks<false>>("rpad", {kText, kInteger}, kText),
        overload<pad_with<true>>("lpad", {kText, kInteger, kText}, kText),
        overload<pad_with<false>>("rpad", {kText, kInteger, kText}, kText),
        overload<repeat_text>("repeat", {kText, kInteger}, kText),
        overload<map_case<to_lower>>("lower", {kText}, kText).never_failing(),
        overload<map_case<to_upper>>("upper", {kText}, kText).never_failing(),
        overload<capitalize>("initcap", {kText}, kText).never_failing(),
        overload<reverse_text>("reverse", {kText}, kText).never_failing(),
        overload<replace_all>("replace", {kText, kText, kText}, kText).never_failing(),
        overload<translate_characters>("translate", {kText, kText, kText}, kText).never_failing(),
        overload<overlay_for>("overlay", {kText, kText, kInteger, kInteger}, kText),
        overload("overlay", {kText, kText, kInteger}, kText,
                 [](TextBuffer& out, Text text, Text part, Int start) {
                     overlay_for(out, text, part, start, Characters::count(part));
                 }),
        overload<first_code_point>("ascii", {kText}, kInteger).never_failing(),
        overload<character_of>("chr", {kInteger}, kText),
        overload<md5_text>("md5", {kText}, kText).never_failing(),

        overload<concatenate>("||", {kBytea, kBytea}, kBytea).never_failing(),
        overload<Octets::count>("length", {kBytea}, kInteger).never_failing(),
        overload<Octets::count>("octet_length", {kBytea}, kInteger).never_failing(),
        overload<bit_count>("bit_length", {kBytea}, kInteger),
        overload<substring_from<Octets>>("substr", {kBytea, kInteger}, kBytea),
        overload<substring_from<Octets>>("substring", {kBytea, kInteger}, kBytea),
        overload<substring_for<Octets>>("substr", {kBytea, kInteger, kInteger}, kBytea),
        overload<substring_for<Octets>>("substring", {kBytea, kInteger, kInteger}, kBytea),
        overload<position_in<Octets>>("position", {kBytea, kBytea}, kInteger).never_failing(),
        overload<trim_these<Octets, true, true>>("btrim", {kBytea, kBytea}, kBytea).never_failing(),
        overload<trim_these<Octets, true, false>>("ltrim", {kBytea, kBytea}, kBytea).never_failing(),
        overload<trim_these<Octets, false, true>>("rtrim", {kBytea, kBytea}, kBytea).never_failing(),
        overload<md5_text>("md5", {kBytea}, kText).never_failing(),
    };
    return kTable;
}

}  // namespace sortie::engine
