// The names of types, and their modifiers.

#include "planner/parser/grammar.hpp"
#include "planner/parser/missing_names.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine::syntax {

Type Grammar::type() {
    Type result = base_type();
    if (result.is(TypeId::kInterval) && sees_any("year month day hour minute second"))
        unsupported("restricting an interval's fields");
    result.is_array = accept("array");
    while (accept("[")) {
        if (!sees("]")) integer();
        expect("]");
        result.is_array = true;
    }
    return result;
}

Type Grammar::base_type() {
    constexpr int kLongestVarchar = 10'485'760;
    const std::size_t at = position();
    accept("pg_catalog .");
    if (sees("information_schema .")) unsupported("the system catalog");
    const bool is_character =
        (accept("national") && sees_any("character char")) || sees_any("character char nchar");
    std::string written = accept("double precision") ? "float8" : name().text;
    if (is_character) written = accept("varying") ? "varchar" : "bpchar";
    const std::optional<TypeId> id = find_type(written);
    if (!id) {
        if (is_missing_type(written))
            fail_at(at, sqlstate::kFeatureNotSupported, "type {} is not supported", written);
        fail_at(at, sqlstate::kUndefinedObject, "type \"{}\" does not exist", written);
    }
    Type result = *id;
    if (id == TypeId::kNumeric) return numeric_modifiers();
    if (traits_of(*id).has_seconds) result.precision = seconds_precision();
    if (written == "timestamp" && !accept("without time zone") && accept("with time zone"))
        result.id = TypeId::kTimestamptz;
    if (written == "time" && !accept("without time zone") && sees("with time zone"))
        unsupported("time with time zone");
    if (is_character && id == TypeId::kChar) result.precision = 1;
    if (is_among(written, "varchar bpchar float") && accept("(")) {
        const int size = integer();
        const int most = written == "float" ? 53 : kLongestVarchar;
        if (size < 1 || size > most)
            fail_at(at, sqlstate::kInvalidParameterValue, "size of type {} must be between 1 and {}", written,
                    most);
        if (written != "float") result.precision = size;
        if (written == "float" && size <= 24) result.id = TypeId::kReal;
        expect(")");
    }
    return result;
}

Type Grammar::numeric_modifiers() {
    Type result = TypeId::kNumeric;
    const std::size_t at = position();
    if (!accept("(")) return result;
    result.precision = integer();
    const int scale = accept(",") ? integer() : 0;
    expect(")");
    if (result.precision < 1)
        fail_at(at, sqlstate::kInvalidParameterValue, "NUMERIC precision must be at least 1");
    if (result.precision > kNumericDigits || std::abs(scale) > kNumericDigits) {
        fail_at(at, sqlstate::kFeatureNotSupported, "a NUMERIC precision or scale above {} is not supported",
                kNumericDigits);
    }
    result.scale = static_cast<std::int16_t>(scale);
    return result;
}

int Grammar::seconds_precision() {
    if (!accept("(")) return -1;
    if (sees("-")) syntax_error();
    const int digits = integer();
    expect(")");
    return std::min(digits, 6);
}

}  // namespace sortie::engine::syntax
