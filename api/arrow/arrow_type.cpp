#include "api/arrow/arrow_type.hpp"

#include <fmt/format.h>

namespace sortie::engine {
namespace {

using Layout = ArrowType::Layout;

constexpr int kScaleWhenUnknown = 18;  // leaves room for any 64-bit integer before the point

ArrowType decimal_type(int precision, int scale) {
    return {Layout::kDecimal, fmt::format("d:{},{}", precision, scale), scale};
}

/// Arrow's decimals have one scale for the whole column, which a numeric need not.
ArrowType numeric_type(Type type, NumericScale scale, ArrowTypes types) {
    if (types == ArrowTypes::kFloats) return {Layout::kNearestFloat, "g"};
    const bool is_declared = type.precision > 0 && type.precision <= kNumericDigits && type.scale >= 0;
    if (types == ArrowTypes::kLossless)
        return is_declared ? decimal_type(type.precision, type.scale) : ArrowType{Layout::kPrinted, "u"};
    if (is_declared && type.scale <= type.precision) return decimal_type(type.precision, type.scale);
    if (scale.kind == NumericScale::Kind::kRounded) return {Layout::kQuotient, "g"};
    return decimal_type(kNumericDigits,
                        scale.kind == NumericScale::Kind::kBounded ? scale.digits : kScaleWhenUnknown);
}

}  // namespace

ArrowType arrow_type_of(Type type, NumericScale scale, ArrowTypes types) {
    const bool is_lossless = types == ArrowTypes::kLossless;
    switch (type.id) {
        case TypeId::kBoolean: return {Layout::kBit, "b"};
        case TypeId::kSmallint: return {Layout::kInt16, "s"};
        case TypeId::kInteger: return {Layout::kInt32, "i"};
        case TypeId::kBigint: return {Layout::kInt64, "l"};
        case TypeId::kReal: return {Layout::kFloat32, "f"};
        case TypeId::kDouble: return {Layout::kFloat64, "g"};
        case TypeId::kNumeric: return numeric_type(type, scale, types);
        case TypeId::kDate: return {Layout::kDate, "tdD", 0, is_lossless};
        case TypeId::kTime: return {Layout::kTime, "ttu", 0, is_lossless};
        case TypeId::kTimestamp: return {Layout::kTimestamp, "tsu:", 0, is_lossless};
        case TypeId::kTimestamptz: return {Layout::kTimestamp, "tsu:UTC", 0, is_lossless};
        case TypeId::kInterval:
            return is_lossless ? ArrowType{Layout::kMonthsDaysNanoseconds, "tin"}
                               : ArrowType{Layout::kDuration, "tDu"};
        case TypeId::kBytea: return {Layout::kBytes, "z"};
        case TypeId::kUuid:
        case TypeId::kChar: return {Layout::kPrinted, "u"};
        case TypeId::kJson:
        case TypeId::kJsonb:
        case TypeId::kUnknown:
        case TypeId::kText: break;
    }
    return {Layout::kBytes, "u"};
}

}  // namespace sortie::engine
