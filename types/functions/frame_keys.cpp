#include "types/functions/frame_keys.hpp"

#include <cmath>
#include <limits>

#include "types/functions/overload.hpp"

namespace sortie::engine {
namespace {

template <bool Up>
Int move_integer_key(Int key, Int offset) {
    using Limits = std::numeric_limits<Int>;
    const Int128 moved = Up ? Int128{key} + offset : Int128{key} - offset;
    return static_cast<Int>(std::clamp<Int128>(moved, Limits::min(), Limits::max()));
}

// Infinity minus infinity has no place among the keys. Such an edge shuts out none of them but NaN, so it
// goes to the highest key if the frame lies below it, and to the lowest if not.

template <bool Up, bool IsUpperEdge>
double move_float_key(double key, double offset) {
    const double moved = Up ? key + offset : key - offset;
    if (!std::isnan(moved) || std::isnan(key)) return moved;
    return IsUpperEdge ? offset : -offset;
}

template <bool Up, bool IsUpperEdge>
Numeric move_numeric_key(Numeric key, Numeric offset) {
    const Numeric moved = add(key, Up ? offset : negate(offset));
    if (!moved.is_nan() || key.is_nan()) return moved;
    return IsUpperEdge ? offset : negate(offset);
}

template <bool Up, bool IsUpperEdge>
const Function& key_mover(Form form) {
    static constexpr std::string_view kName = Up ? "+" : "-";
    static constexpr Function kMovers[] = {{kName, kernel_of<move_integer_key<Up>>},
                                           {kName, kernel_of<move_float_key<Up, IsUpperEdge>>},
                                           {kName, kernel_of<move_numeric_key<Up, IsUpperEdge>>}};
    return kMovers[static_cast<std::size_t>(form)];
}

}  // namespace

const Function& frame_key_mover(Form form, bool up, bool is_upper_edge) {
    if (is_upper_edge) return up ? key_mover<true, true>(form) : key_mover<false, true>(form);
    return up ? key_mover<true, false>(form) : key_mover<false, false>(form);
}

}  // namespace sortie::engine
