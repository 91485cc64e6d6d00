#pragma once

#include <string>

#include "planner/parser/syntax.hpp"

namespace sortie::engine {

/// The name that PostgreSQL gives to a result column.
std::string column_label(const syntax::Target& target);

}  // namespace sortie::engine
