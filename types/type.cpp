#include "types/type.hpp"

#include <fmt/core.h>
#include <array>

#include "types/array_value.hpp"

namespace sortie::engine {

std::string type_name(Type type) {
    static constexpr std::array kNames{"unknown",
                                       "boolean",
                                       "smallint",
                                       "integer",
                                       "bigint",
                                       "real",
                                       "double precision",
                                       "numeric",
                                       "text",
                                       "bytea",
                                       "date",
                                       "timestamp without time zone",
                                       "timestamp with time zone",
                                       "interval"};
    if (type.is_array) return type_name(element_of(type)) + "[]";
    std::string name = kNames.at(static_cast<std::size_t>(type.id));
    if (type.precision < 0) return name;
    if (type.id == TypeId::kNumeric) return fmt::format("numeric({},{})", type.precision, type.scale);
    if (type.id == TypeId::kText) return fmt::format("character varying({})", type.precision);
    return name.insert(std::min(name.find(' '), name.size()), fmt::format("({})", type.precision));
}

}  // namespace sortie::engine
