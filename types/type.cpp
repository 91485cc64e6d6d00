#include "types/type.hpp"

#include <fmt/format.h>

#include <array>

#include "types/ascii.hpp"

namespace sortie::engine {
namespace {

struct TypeNames {
    std::string_view printed;
    /// The one-word ones. PostgreSQL's internal name comes first.
    std::string_view spellings;
};

/// By TypeId.
constexpr auto kTypeNames = std::to_array<TypeNames>({
    {"unknown", ""},
    {"boolean", "bool boolean"},
    {"smallint", "int2 smallint"},
    {"integer", "int4 int integer"},
    {"bigint", "int8 bigint"},
    {"real", "float4 real"},
    {"double precision", "float8 float"},
    {"numeric", "numeric decimal dec"},
    {"text", "text varchar"},
    {"bytea", "bytea"},
    {"date", "date"},
    {"timestamp without time zone", "timestamp"},
    {"timestamp with time zone", "timestamptz"},
    {"interval", "interval"},
});

const TypeNames& names_of(Type type) { return kTypeNames.at(static_cast<std::size_t>(type.id)); }

}  // namespace

std::string type_name(Type type) {
    if (type.is_array) return type_name(element_of(type)) + "[]";
    std::string name(names_of(type).printed);
    if (type.precision < 0) return name;
    if (type.id == TypeId::kNumeric) return fmt::format("numeric({},{})", type.precision, type.scale);
    if (type.id == TypeId::kText) return fmt::format("character varying({})", type.precision);
    return name.insert(std::min(name.find(' '), name.size()), fmt::format("({})", type.precision));
}

std::optional<TypeId> find_type(std::string_view name) {
    for (std::size_t id = 0; id < kTypeNames.size(); ++id) {
        if (is_among(name, kTypeNames[id].spellings)) return static_cast<TypeId>(id);
    }
    return {};
}

std::string_view short_type_name(Type type) {
    if (type.id == TypeId::kText && type.precision >= 0) return "varchar";
    const std::string_view spellings = names_of(type).spellings;
    return spellings.substr(0, spellings.find(' '));
}

}  // namespace sortie::engine
