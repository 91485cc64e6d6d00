#pragma once

#include <memory_resource>
#include <string>
#include <string_view>

#include "types/time_zone.hpp"
#include "types/type.hpp"

namespace sortie::engine {

// An array as PostgreSQL writes it: {1,NULL,"a b"}.

void read_array(std::pmr::string& out, std::string_view text, Type type, const TimeZone& zone);
void print_array(std::pmr::string& out, Type type, std::string_view array, const TimeZone& zone);

}  // namespace sortie::engine
