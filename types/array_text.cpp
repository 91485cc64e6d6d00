#include "types/array_text.hpp"

#include "types/array_value.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {

void read_array(std::pmr::string& out, std::string_view text, Type type, const TimeZone& zone) {
    const auto reject = [&] {
        fail(sqlstate::kInvalidTextRepresentation, "malformed array literal: \"{}\"", text);
    };
    std::string_view rest = trim_spaces(text);
    if (rest.starts_with('['))
        fail(sqlstate::kFeatureNotSupported, "arrays with explicit bounds are not supported");
    if (rest.size() < 2 || rest.front() != '{' || rest.back() != '}') reject();
    rest = trim_spaces(rest.substr(1, rest.size() - 2));
    if (rest.starts_with('{'))
        fail(sqlstate::kFeatureNotSupported, "multidimensional arrays are not supported");
    while (!rest.empty()) {
        const bool quoted = rest.front() == '"';
        const std::string_view stops = quoted ? "\"" : ",\"{}";
        std::string item;
        std::size_t kept = 0;  // up to the last character that is not a bare space
        std::size_t at = quoted;
        for (; at < rest.size() && stops.find(rest[at]) == std::string_view::npos; ++at) {
            const bool escaped = rest[at] == '\\';
            if (escaped && ++at == rest.size()) reject();
            item += rest[at];
            if (quoted || escaped || !is_space(rest[at])) kept = item.size();
        }
        if (quoted ? at == rest.size() : kept == 0) reject();
        item.resize(kept);
        const bool is_null = equal_ignoring_case(trim_spaces(rest.substr(0, at)), "null");
        append_value_element(out, is_null ? Value{} : parse_value(item, element_of(type), zone));
        rest = trim_spaces(rest.substr(at + quoted));
        if (rest.empty()) break;
        if (rest.front() != ',' || rest.size() == 1) reject();
        rest = trim_spaces(rest.substr(1));
    }
}

void print_array(std::pmr::string& out, Type type, std::string_view array, const TimeZone& zone) {
    const Type element = element_of(type);
    out += '{';
    std::pmr::string item(out.get_allocator());
    std::string_view separator;
    for (ArrayReader reader(element.id, array); reader.next(); item.clear()) {
        out += std::exchange(separator, ",");
        if (reader.is_null()) {
            out += "NULL";
            continue;
        }
        with_form(element.form(), [&]<class T>(T) { append_text(item, element, reader.get<T>(), zone); });
        const bool quoted = item.empty() || item.find_first_of("\"\\{}, \t\n\r\v\f") != std::string::npos ||
                            equal_ignoring_case(item, "null");
        if (quoted) out += '"';
        for (const char c : item) {
            if (c == '"' || c == '\\') out += '\\';
            out += c;
        }
        if (quoted) out += '"';
    }
    out += '}';
}

}  // namespace sortie::engine
