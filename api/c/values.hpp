#pragma once

#include "sortie/result.hpp"
#include "sortie/sortie.h"

namespace sortie::c {

/// Borrows the value's text or bytes.
Argument argument_from(const sortie_value& value);
std::vector<Argument> arguments_from(const sortie_value* values, std::size_t count);
sortie_value value_from(const Row& row, std::size_t column, sortie_kind kind);

}  // namespace sortie::c
