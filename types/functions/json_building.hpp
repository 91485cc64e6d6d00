#pragma once

#include <string>

#include "types/time_zone.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

/// As to_json does, but a NULL gives null.
void append_to_json(std::pmr::string& out, const Vector& values, std::size_t row, const TimeZone& zone);

}  // namespace sortie::engine
