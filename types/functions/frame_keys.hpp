#pragma once

#include "types/function.hpp"

namespace sortie::engine {

/// Adds a RANGE offset to a sort key, or subtracts it. Both are integers, floats or numerics.
/// It never fails: past the end of its type, the frame takes in all there is.
const Function& frame_key_mover(Form form, bool up);

}  // namespace sortie::engine
