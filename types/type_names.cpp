#include "types/type_names.hpp"

#include <array>

#include "types/ascii.hpp"

namespace sortie::engine {
namespace {

/// By TypeId. The internal name comes first.
constexpr auto kTypeSpellings = std::to_array<std::string_view>(
    {"", "bool boolean", "int2 smallint", "int4 int integer", "int8 bigint", "float4 real", "float8 float",
     "numeric decimal dec", "text varchar", "bytea", "date", "timestamp", "timestamptz", "interval"});

}  // namespace

std::optional<TypeId> find_type(std::string_view name) {
    for (std::size_t id = 0; id < kTypeSpellings.size(); ++id) {
        if (is_among(name, kTypeSpellings[id])) return static_cast<TypeId>(id);
    }
    return {};
}

bool is_unsupported_type(std::string_view name) {
    return is_among(
        name,
        "bigserial bit box bpchar char character cidr circle daterange inet int4range int8range json jsonb "
        "jsonpath line lseg macaddr money name nchar numrange oid path point polygon record regclass serial "
        "serial4 serial8 smallserial time timetz tsquery tsrange tstzrange tsvector uuid varbit xml");
}

std::string_view short_type_name(Type type) {
    if (type.id == TypeId::kText && type.precision >= 0) return "varchar";
    const std::string_view spellings = kTypeSpellings.at(static_cast<std::size_t>(type.id));
    return spellings.substr(0, spellings.find(' '));
}

}  // namespace sortie::engine
