#pragma once

#include "types/function.hpp"

namespace sortie::engine {

/// `value < ANY (array)` and its kin, for a value and elements of one form.
const Function& any_element_function(Meaning comparison);

}  // namespace sortie::engine
