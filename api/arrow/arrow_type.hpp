#pragma once

#include <string>

#include "planner/plan/numeric_scales.hpp"
#include "sortie/result.hpp"

namespace sortie::engine {

/// What a column becomes in Arrow. For an array, it describes the elements.
struct ArrowType {
    enum class Layout : std::uint8_t {
        kBit,
        kInt16,
        kInt32,
        kInt64,
        kDate,
        kTime,
        kTimestamp,
        kFloat32,
        kFloat64,
        kDecimal,
        kNearestFloat,
        kQuotient,  // the nearest float, as long as the digits before the point survive
        kMonthsDaysNanoseconds,
        kDuration,
        kBytes,
        kPrinted,
    };

    Layout layout;
    std::string format;
    /// For kDecimal.
    int scale = 0;
    /// Whether an infinite date or timestamp goes as the largest integer, and 24:00 as it is.
    bool keeps_extremes = false;
};

ArrowType arrow_type_of(Type type, NumericScale scale, ArrowTypes types);

}  // namespace sortie::engine
