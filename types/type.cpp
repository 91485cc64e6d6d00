#include "types/type.hpp"

#include <fmt/format.h>

#include "types/ascii.hpp"

namespace sortie::engine {

std::string type_name(Type type) {
    if (type.is_array) return type_name(element_of(type)) + "[]";
    std::string name(traits_of(type.id).printed_name);
    if (type.precision < 0) return name;
    if (type.id == TypeId::kNumeric) return fmt::format("numeric({},{})", type.precision, type.scale);
    if (type.id == TypeId::kText) return fmt::format("character varying({})", type.precision);
    return name.insert(std::min(name.find(' '), name.size()), fmt::format("({})", type.precision));
}

std::optional<TypeId> find_type(std::string_view name) {
    for (const TypeTraits& type : kTypeTable) {
        if (is_among(name, type.spellings)) return type.id;
    }
    return {};
}

std::string_view short_type_name(Type type) {
    if (type.id == TypeId::kText && type.precision >= 0) return "varchar";
    const std::string_view spellings = traits_of(type.id).spellings;
    return spellings.substr(0, spellings.find(' '));
}

}  // namespace sortie::engine
