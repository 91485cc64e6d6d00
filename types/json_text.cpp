#include "types/json_text.hpp"

#include <array>

#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

using JsonText = std::string_view;

constexpr auto kIsJsonStructure = [] {
    std::array<bool, 256> is_structure{};
    for (const char c : JsonText("\"[]{}")) is_structure[static_cast<unsigned char>(c)] = true;
    return is_structure;
}();

/// Just past the string whose opening quote is at `start`.
std::size_t end_of_json_string(JsonText text, std::size_t start) {
    for (std::size_t quote = start; (quote = text.find('"', quote + 1)) != JsonText::npos;) {
        std::size_t backslashes = 0;
        while (text[quote - backslashes - 1] == '\\') ++backslashes;
        if (backslashes % 2 == 0) return quote + 1;
    }
    return text.size();
}

std::size_t size_of_json_value(JsonText text) {
    if (text.front() == '"') return end_of_json_string(text, 0);
    std::size_t at = 1;
    if (text.front() != '[' && text.front() != '{') {
        while (at < text.size() && text[at] > ' ' && text[at] != ',' &&
               !kIsJsonStructure[static_cast<unsigned char>(text[at])])
            ++at;
        return at;
    }
    for (std::size_t depth = 1; depth > 0 && at < text.size();) {
        const char c = text[at++];
        if (!kIsJsonStructure[static_cast<unsigned char>(c)]) continue;
        if (c == '"') {
            at = end_of_json_string(text, at - 1);
        } else {
            c == '[' || c == '{' ? ++depth : --depth;
        }
    }
    return at;
}

char32_t take_json_code(JsonText& text) {
    const JsonText digits = text.substr(0, 4);
    std::uint32_t code = 0;
    std::from_chars(digits.begin(), digits.end(), code, 16);
    text.remove_prefix(digits.size());
    return code;
}

}  // namespace

void require_json_depth(std::size_t depth) {
    if (depth > kMaxJsonDepth)
        fail(sqlstate::kStatementTooComplex, "JSON is nested more than {} levels deep", kMaxJsonDepth);
}

JsonKind kind_of_json(JsonText value) {
    const auto* first = std::ranges::find_if_not(value, is_space);
    switch (first == value.end() ? 'n' : *first) {
        case 'n': return JsonKind::kNull;
        case '"': return JsonKind::kString;
        case 't':
        case 'f': return JsonKind::kBoolean;
        case '[': return JsonKind::kArray;
        case '{': return JsonKind::kObject;
        default: return JsonKind::kNumber;
    }
}

JsonItems::JsonItems(JsonText container) {
    container = trim_spaces(container);
    is_object_ = container.starts_with('{');
    if (container.size() >= 2 && (is_object_ || container.starts_with('[')))
        rest_ = container.substr(1, container.size() - 2);
}

JsonText JsonItems::take_value() {
    std::size_t start = 0;
    while (start < rest_.size() && (rest_[start] <= ' ' || rest_[start] == ',' || rest_[start] == ':'))
        ++start;
    rest_.remove_prefix(start);
    const JsonText value = rest_.substr(0, rest_.empty() ? 0 : size_of_json_value(rest_));
    rest_.remove_prefix(value.size());
    return value;
}

bool JsonItems::next() {
    if (is_object_) key_ = take_value();
    value_ = take_value();
    return !value_.empty();
}

std::size_t count_json_items(JsonText container) {
    std::size_t count = 0;
    for (JsonItems items(container); items.next();) ++count;
    return count;
}

std::optional<JsonText> find_json_member(JsonText object, JsonText key, bool has_unique_keys) {
    std::optional<JsonText> found;
    for (JsonItems items(object); items.next() && !items.key().empty();) {
        if (!json_string_is(items.key(), key)) continue;
        found = items.value();
        if (has_unique_keys) break;
    }
    return found;
}

std::optional<JsonText> find_json_element(JsonText array, std::int64_t index) {
    if (kind_of_json(array) != JsonKind::kArray) return {};
    if (index < 0) index += static_cast<std::int64_t>(count_json_items(array));
    for (JsonItems items(array); index >= 0 && items.next(); --index) {
        if (index == 0) return items.value();
    }
    return {};
}

JsonText unquote_json(JsonText string, std::pmr::string& space) {
    JsonText rest = string.size() < 2 ? JsonText() : string.substr(1, string.size() - 2);
    if (rest.find('\\') == JsonText::npos) return rest;
    space.clear();
    for (std::size_t escape = 0; (escape = rest.find('\\')) < rest.size() - 1 && !rest.empty();) {
        const char letter = rest[escape + 1];
        space += rest.substr(0, escape);
        rest.remove_prefix(escape + 2);
        if (letter != 'u') {
            space += unescaped(letter);
            continue;
        }
        char32_t code = take_json_code(rest);
        if (code >> 10 == 0x36 && take_prefix(rest, "\\u"))  // the first half of a surrogate pair
            code = 0x10000 + ((code & 0x3FF) << 10 | (take_json_code(rest) & 0x3FF));
        if (code == 0) fail(sqlstate::kUntranslatableCharacter, "\\u0000 cannot be converted to text");
        space += encode_utf8(code);
    }
    return space += rest;
}

bool json_string_is(JsonText string, JsonText text) {
    if (string.size() < text.size() + 2) return false;
    if (text.empty() || (string[1] != text[0] && string[1] != '\\')) return string.size() == 2;
    std::pmr::string space;
    return unquote_json(string, space) == text;
}

void append_json_string(std::pmr::string& out, JsonText text) {
    const auto needs_escape = [](char c) {
        return static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\';
    };
    out += '"';
    for (const char* special = nullptr; (special = std::ranges::find_if(text, needs_escape)) != text.end();
         text = {special + 1, text.end()}) {
        (out += JsonText(text.begin(), special)) += '\\';
        if (const std::size_t known = kEscapedControls.find(*special);
            known != JsonText::npos && *special != '\v') {
            out += kEscapeLetters[known];
        } else if (*special < ' ') {
            out += fmt::format("u{:04x}", static_cast<int>(*special));
        } else {
            out += *special;
        }
    }
    (out += text) += '"';
}

}  // namespace sortie::engine
