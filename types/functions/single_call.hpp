#pragma once

#include <span>
#include "memory/context.hpp"
#include "types/function.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

struct TypedValue {
    Type type;
    const Value& value;
};

/// Calls a function on one row of constants, outside any query.
Value call_once(const Function& function, std::span<const TypedValue> args, Type result, Context& context,
                const Interrupt& interrupt = {}, const TimeZone& zone = {});

}  // namespace sortie::engine
