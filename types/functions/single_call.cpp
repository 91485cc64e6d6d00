#include "types/functions/single_call.hpp"

#include <vector>

#include "types/call_limits.hpp"

namespace sortie::engine {

Value call_once(const Function& function, std::span<const TypedValue> args, Type result, Context& context,
                const Interrupt& interrupt, const TimeZone& zone) {
    std::vector<Vector> inputs;
    inputs.reserve(args.size());
    std::vector<const Vector*> pointers;
    for (const TypedValue& arg : args) {
        if (function.strict && is_null(arg.value)) return {};
        pointers.push_back(&inputs.emplace_back(arg.type, context));
        inputs.back().fill(arg.value, 1);
    }
    GenerationContext arena(&context, {kKiB, kKiB, 8 * kKiB});
    Vector output(result, context);
    output.reset(1);
    CallLimits limits(interrupt);
    function.kernel({function, pointers, all_rows(1), output, arena, {.zone = zone}, limits});
    return output.get(0);
}

}  // namespace sortie::engine
