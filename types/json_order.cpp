#include "types/json_order.hpp"

#include <xxhash.h>

#include "types/ascii.hpp"
#include "types/json_text.hpp"
#include "types/ordering.hpp"

namespace sortie::engine {
namespace {

/// A number as jsonb spells it, without the zeros that end its fraction.
std::string_view significant_part(std::string_view number) {
    if (number.find('.') == number.npos) return number;
    number = number.substr(0, number.find_last_not_of('0') + 1);
    return number.ends_with('.') ? number.substr(0, number.size() - 1) : number;
}

/// Of two such, the one with more whole digits is larger, and then the one with greater bytes.
std::pair<std::size_t, std::string_view> json_magnitude(std::string_view number) {
    take_prefix(number, "-");
    return {std::min(number.find('.'), number.size()), significant_part(number)};
}

int compare_json_numbers(std::string_view a, std::string_view b) {
    if (a.starts_with('-') != b.starts_with('-')) return a.starts_with('-') ? -1 : 1;
    const auto left = json_magnitude(a), right = json_magnitude(b);
    return left == right ? 0 : (left < right) != a.starts_with('-') ? -1 : 1;
}

int compare_json_strings(std::string_view a, std::string_view b) {
    std::pmr::string left, right;
    return compare(unquote_json(a, left), unquote_json(b, right));
}

void append_json_count(std::string& out, std::size_t count) {
    for (int shift = 24; shift >= 0; shift -= 8) out += static_cast<char>(count >> shift);
}

void append_json_part_key(std::string& out, std::string_view value, std::size_t most, std::size_t depth) {
    const JsonKind kind = kind_of_json(value);
    out += static_cast<char>(1 + static_cast<int>(kind));
    if (kind == JsonKind::kNumber) {
        const bool is_negative = value.starts_with('-');
        const std::size_t start = (out += is_negative ? '\0' : '\1').size();
        const auto [whole_digits, digits] = json_magnitude(value);
        append_json_count(out, whole_digits);
        out.append(digits.substr(0, most)) += '\0';
        for (std::size_t i = start; is_negative && i < out.size(); ++i) out[i] = static_cast<char>(~out[i]);
    } else if (kind < JsonKind::kArray) {
        std::pmr::string space;
        out.append((kind == JsonKind::kString ? unquote_json(value, space) : value).substr(0, most)) += '\0';
    } else {
        require_json_depth(++depth);
        append_json_count(out, count_json_items(value));
        for (JsonItems items(value); out.size() <= most && items.next();) {
            if (kind == JsonKind::kObject) append_json_part_key(out, items.key(), most, depth);
            append_json_part_key(out, items.value(), most, depth);
        }
    }
}

std::uint64_t hash_json_part(std::string_view value, std::uint64_t hash, std::size_t depth) {
    if (kind_of_json(value) == JsonKind::kNumber) value = significant_part(value);
    if (!is_json_container(value)) return XXH3_64bits_withSeed(value.data(), value.size(), hash);
    require_json_depth(++depth);
    for (JsonItems items(value); items.next();)
        hash = hash_json_part(items.value(),
                              XXH3_64bits_withSeed(items.key().data(), items.key().size(), hash), depth);
    return hash + depth;
}

}  // namespace

int compare_jsonb_parts(std::string_view a, std::string_view b, std::size_t depth) {
    if (a == b) return 0;
    const JsonKind kind = kind_of_json(a);
    if (kind != kind_of_json(b)) return kind < kind_of_json(b) ? -1 : 1;
    if (kind == JsonKind::kString) return compare_json_strings(a, b);
    if (kind == JsonKind::kNumber) return compare_json_numbers(a, b);
    if (kind < JsonKind::kArray) return compare(a, b);

    require_json_depth(++depth);
    int order = 0;
    for (JsonItems left(a), right(b);;) {
        const bool has_left = left.next();
        const bool has_right = right.next();
        if (!has_left || !has_right) return has_left != has_right ? has_left - has_right : order;
        if (order == 0) order = compare_json_strings(left.key(), right.key());
        if (order == 0) order = compare_jsonb_parts(left.value(), right.value(), depth);
    }
}

int compare_jsonb(std::string_view a, std::string_view b) {
    return a == "[]" || b == "[]" ? (b == "[]") - (a == "[]") : compare_jsonb_parts(a, b);
}

std::uint64_t hash_jsonb(std::string_view value, std::uint64_t seed) {
    return hash_json_part(value, seed, 0);
}

void append_jsonb_key(std::string& out, std::string_view value, std::size_t most) {
    value == "[]" ? out.push_back('\0') : append_json_part_key(out, value, most, 0);
}

}  // namespace sortie::engine
