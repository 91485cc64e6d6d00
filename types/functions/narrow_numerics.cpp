#include "types/functions/narrow_numerics.hpp"

namespace sortie::engine {
namespace {

/// step(a, b, result) returns whether it overflowed.
template <class Step>
bool combine_narrow(const Invocation& call, std::uint8_t scale, Step step) {
    const std::int64_t* left = call.args[0]->coefficients();
    const std::int64_t* right = call.args[1]->coefficients();
    std::int64_t* out = call.result.make_narrow(scale);
    for (const RowIndex row : call.rows) {
        if (!step(left[row], right[row], &out[row])) [[likely]]
            continue;
        call.result.give_up_narrow();
        return false;
    }
    return true;
}

template <class Step>
bool combine_at_common_scale(const Invocation& call, Step step) {
    const std::optional<CommonScale> common =
        call.args.size() == 2 ? common_scale(*call.args[0], *call.args[1]) : std::nullopt;
    if (!common) return false;
    if (common->left_factor == common->right_factor) return combine_narrow(call, common->scale, step);
    return combine_narrow(
        call, common->scale, [step, factors = *common](std::int64_t a, std::int64_t b, std::int64_t* result) {
            return __builtin_mul_overflow(a, factors.left_factor, &a) ||
                   __builtin_mul_overflow(b, factors.right_factor, &b) || step(a, b, result);
        });
}

}  // namespace

std::optional<CommonScale> common_scale(const Vector& left, const Vector& right) {
    if (!left.is_narrow() || !right.is_narrow() || std::abs(left.scale() - right.scale()) > kNarrowDigits)
        return {};
    const std::uint8_t scale = std::max(left.scale(), right.scale());
    return CommonScale{static_cast<std::int64_t>(power_of_ten(scale - left.scale())),
                       static_cast<std::int64_t>(power_of_ten(scale - right.scale())), scale};
}

bool add_narrow(const Invocation& call) {
    return combine_at_common_scale(call, [](std::int64_t a, std::int64_t b, std::int64_t* sum) {
        return __builtin_add_overflow(a, b, sum);
    });
}

bool subtract_narrow(const Invocation& call) {
    return combine_at_common_scale(call, [](std::int64_t a, std::int64_t b, std::int64_t* difference) {
        return __builtin_sub_overflow(a, b, difference);
    });
}

bool multiply_narrow(const Invocation& call) {
    if (call.args.size() != 2 || !call.args[0]->is_narrow() || !call.args[1]->is_narrow()) return false;
    const int scale = call.args[0]->scale() + call.args[1]->scale();
    return scale <= kMaxNumericScale &&
           combine_narrow(call, static_cast<std::uint8_t>(scale),
                          [](std::int64_t a, std::int64_t b, std::int64_t* product) {
                              return __builtin_mul_overflow(a, b, product);
                          });
}

}  // namespace sortie::engine
