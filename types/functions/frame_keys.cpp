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

template <bool Up>
double move_float_key(double key, double offset) {
    const double step = Up ? offset : -offset;
    return std::isinf(step) && !std::isnan(key) ? step : key + step;
}

template <bool Up>
Numeric move_numeric_key(Numeric key, Numeric offset) {
    const Numeric step = Up ? offset : negate(offset);
    return !step.is_finite() && !key.is_nan() ? step : add(key, step);
}

template <bool Up>
const Function& key_mover(Form form) {
    static constexpr std::string_view kName = Up ? "+" : "-";
    static constexpr Function kMovers[] = {{kName, kernel_of<move_integer_key<Up>>},
                                           {kName, kernel_of<move_float_key<Up>>},
                                           {kName, kernel_of<move_numeric_key<Up>>}};
    return kMovers[static_cast<std::size_t>(form)];
}

}  // namespace

const Function& frame_key_mover(Form form, bool up) {
    return up ? key_mover<true>(form) : key_mover<false>(form);
}

}  // namespace sortie::engine
