#include "formats/files/folder_keys.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "types/ascii.hpp"
#include "types/datetime_text.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

constexpr std::string_view kNullFolder = "__HIVE_DEFAULT_PARTITION__";
/// As DuckDB writes it.
constexpr std::string_view kShortNullFolder = "NULL";

std::string percent_decoded(std::string_view text) {
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const bool is_code = text[i] == '%' && i + 2 < text.size() && hex_value(text[i + 1]) >= 0 &&
                             hex_value(text[i + 2]) >= 0;
        plain += is_code ? static_cast<char>(16 * hex_value(text[i + 1]) + hex_value(text[i + 2])) : text[i];
        if (is_code) i += 2;
    }
    require_utf8(plain);
    return plain;
}

std::string percent_encoded(std::string_view text) {
    const bool looks_null = text == kNullFolder || text == kShortNullFolder;
    std::string coded;
    for (const char c : text) {
        const bool is_safe = is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.';
        coded += is_safe && !(looks_null && coded.empty())
                     ? std::string(1, c)
                     : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return coded;
}

}  // namespace

Type FolderKey::type() const {
    if (!value) return TypeId::kUnknown;
    if (const auto number = parse_whole<std::int64_t>(*value); number && std::to_string(*number) == *value)
        return TypeId::kBigint;
    const bool has_date_shape = value->size() == 10 && (*value)[4] == '-' && (*value)[7] == '-';
    const auto time = has_date_shape ? read_time(*value, DateOrder::kMonthFirst) : std::nullopt;
    return time && time->is_valid ? TypeId::kDate : TypeId::kText;
}

std::vector<FolderKey> folder_keys_of(std::string_view path) {
    std::vector<FolderKey> keys;
    for (const std::filesystem::path& folder : std::filesystem::path(path).parent_path()) {
        const std::string_view name = folder.native();
        const std::size_t sign = name.find('=');
        if (sign == 0 || sign == std::string_view::npos) continue;
        const std::string_view value = name.substr(sign + 1);
        FolderKey key{percent_decoded(name.substr(0, sign))};
        if (value != kNullFolder && value != kShortNullFolder) key.value = percent_decoded(value);
        std::erase_if(keys, [&](const FolderKey& outer) { return outer.name == key.name; });
        keys.push_back(std::move(key));
    }
    return keys;
}

std::string folder_name_for(const FolderKey& key) {
    return percent_encoded(key.name) + '=' +
           (key.value ? percent_encoded(*key.value) : std::string(kNullFolder));
}

}  // namespace sortie::engine
