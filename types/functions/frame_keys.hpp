#pragma once

#include "types/function.hpp"

namespace sortie::engine {

/// Adds a RANGE offset to a sort key, or subtracts it. Both are integers, floats or numerics.
/// It never fails: past the end of its type, the frame takes in all there is.
/// `is_upper_edge` says that the frame lies on the side of the smaller keys.
const Function& frame_key_mover(Form form, bool up, bool is_upper_edge);

}  // namespace sortie::engine
