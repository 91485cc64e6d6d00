#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/type_table.hpp"

namespace sortie::engine {

struct Type {
    TypeId id = TypeId::kUnknown;
    /// A one-dimensional array of `id`.
    bool is_array = false;
    /// The s of numeric(p, s).
    std::int16_t scale = 0;
    /// The p of numeric(p, s) or timestamp(p), or the n of varchar(n) or char(n); -1 if not given.
    std::int32_t precision = -1;

    constexpr Type() = default;
    constexpr Type(TypeId type_id) : id(type_id) {}
    bool operator==(const Type&) const = default;

    constexpr bool is(TypeId other) const { return id == other && !is_array; }
    constexpr Form form() const { return is_array ? Form::kBytes : traits_of(id).form; }
    constexpr TypeCategory category() const {
        return is_array ? TypeCategory::kAlone : traits_of(id).category;
    }
};

inline constexpr std::size_t kUuidBytes = 16;

constexpr bool is_number(Type type) { return type.category() == TypeCategory::kNumber; }
constexpr bool is_integer(Type type) { return is_number(type) && type.form() == Form::kInt; }
constexpr bool is_datetime(Type type) { return type.category() == TypeCategory::kDatetime; }

constexpr bool is_string(Type type) { return type.category() == TypeCategory::kString; }
constexpr bool is_json(Type type) { return type.is(TypeId::kJson) || type.is(TypeId::kJsonb); }

/// Whether its values are held as bytes which say nothing of their order, nor whether they are equal.
constexpr bool has_structure(Type type) { return type.is_array || type.id == TypeId::kJsonb; }

/// For two types of one category: whether the cast is implicit.
constexpr bool ranks_below(Type from, Type to) {
    return traits_of(from.id).cast_rank < traits_of(to.id).cast_rank;
}

/// The bytes that a value takes in the fixed part of a row.
constexpr std::uint32_t stored_width(Type type) {
    return traits_of(type.is_array ? TypeId::kBytea : type.id).stored_width;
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
