#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sortie::engine {

/// The numbers are part of the file format.
enum class TypeId : std::uint8_t {
    kUnknown = 0,  // a literal or parameter that its context has not typed yet
    kBoolean = 1,
    kSmallint = 2,
    kInteger = 3,
    kBigint = 4,
    kReal = 5,
    kDouble = 6,
    kNumeric = 7,
    kText = 8,  // varchar too
    kBytea = 9,
    kDate = 10,         // days since 2000-01-01; the extremes of 32 bits are the infinities
    kTimestamp = 11,    // microseconds since 2000-01-01; the extremes of 64 bits are the infinities
    kTimestamptz = 12,  // the same, in UTC
    kInterval = 13,
};

/// How a value is held while it is worked on. Many types share few forms, which keeps the
/// executor's loops few: an integer is widened when it leaves a row, and narrowed when it enters one.
enum class Form : std::uint8_t {
    kInt,       // std::int64_t: booleans, integers, dates, timestamps
    kFloat,     // double: real too
    kNumeric,   // Numeric
    kInterval,  // Interval
    kBytes,     // std::string_view: text, bytea, arrays
};

struct Type {
    TypeId id = TypeId::kUnknown;
    /// A one-dimensional array of `id`.
    bool is_array = false;
    /// The s of numeric(p, s).
    std::int16_t scale = 0;
    /// The p of numeric(p, s) or timestamp(p), or the n of varchar(n); -1 if not given.
    std::int32_t precision = -1;

    constexpr Type() = default;
    constexpr Type(TypeId type_id) : id(type_id) {}
    bool operator==(const Type&) const = default;

    constexpr bool is(TypeId other) const { return id == other && !is_array; }
    constexpr Form form() const {
        if (is_array) return Form::kBytes;
        switch (id) {
            case TypeId::kReal:
            case TypeId::kDouble: return Form::kFloat;
            case TypeId::kNumeric: return Form::kNumeric;
            case TypeId::kInterval: return Form::kInterval;
            case TypeId::kUnknown:
            case TypeId::kText:
            case TypeId::kBytea: return Form::kBytes;
            default: return Form::kInt;
        }
    }
};

constexpr bool is_integer(Type type) {
    return !type.is_array && type.id >= TypeId::kSmallint && type.id <= TypeId::kBigint;
}
constexpr bool is_number(Type type) {
    return !type.is_array && type.id >= TypeId::kSmallint && type.id <= TypeId::kNumeric;
}
constexpr bool is_datetime(Type type) {
    return !type.is_array && type.id >= TypeId::kDate && type.id <= TypeId::kTimestamptz;
}

constexpr Type without_modifiers(Type type) {
    type.precision = -1;
    type.scale = 0;
    return type;
}

constexpr Type array_of(Type element) {
    element.is_array = true;
    return element;
}

constexpr Type element_of(Type array) {
    array.is_array = false;
    return array;
}

/// As PostgreSQL spells it: "double precision", "numeric(7,1)", "integer[]".
std::string type_name(Type type);

/// By any one-word name: "int8", "bigint".
std::optional<TypeId> find_type(std::string_view name);
/// PostgreSQL's internal name, which it gives to a column that is a cast: "int8".
std::string_view short_type_name(Type type);

}  // namespace sortie::engine
