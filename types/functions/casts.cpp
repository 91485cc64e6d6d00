// A cast is a Function like any other. can_cast() says which are allowed and cast_function() picks the
// kernel, which finds modifiers such as the scale of numeric(7,2) in the type of its result.

#include "types/functions/casts.hpp"

#include <cmath>

#include "types/array_value.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/json_text.hpp"
#include "types/number_checks.hpp"
#include "types/text_form.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

Numeric constrained(const Invocation& call, Numeric value) {
    const Type type = call.result.type();
    return type.precision < 0 ? value : constrain(value, type.precision, type.scale);
}

double float_to_float(const Invocation& call, double value) {
    if (call.result.type().id == TypeId::kDouble) return value;
    return checked_float(static_cast<float>(value), std::isinf(value), value == 0);
}

Int integer_to_integer(const Invocation& call, Int value) {
    return checked_integer(value, call.result.type().id);
}
double integer_to_double(Int value) { return static_cast<double>(value); }
double integer_to_real(Int value) { return static_cast<float>(value); }
bool integer_to_boolean(Int value) { return value != 0; }
Numeric integer_to_numeric(const Invocation& call, Int value) { return constrained(call, {value}); }

void integers_to_numerics(const Invocation& call) {
    const Int* values = call.args[0]->data<Int>();
    for (Int* coefficients = call.result.make_narrow(0); const RowIndex row : call.rows)
        coefficients[row] = values[row];
}

Int float_to_integer(const Invocation& call, double value) {
    constexpr double kBeyondAnyInteger = 1e19;
    return checked_integer(
        static_cast<Int128>(std::fabs(value) < kBeyondAnyInteger ? std::rint(value) : kBeyondAnyInteger),
        call.result.type().id);
}

Numeric float_to_numeric(const Invocation& call, double value) {
    const bool is_real = call.args[0]->type().id == TypeId::kReal;
    return constrained(call, to_numeric(value, is_real ? std::numeric_limits<float>::digits10
                                                       : std::numeric_limits<double>::digits10));
}

Int numeric_to_integer(const Invocation& call, Numeric value) {
    if (!value.is_finite()) {
        fail(sqlstate::kFeatureNotSupported, "cannot convert {} to {}", value.is_nan() ? "NaN" : "infinity",
             type_name(call.result.type()));
    }
    return checked_integer(round(value, 0).coefficient, call.result.type().id);
}

double numeric_to_float(const Invocation& call, Numeric value) {
    return float_to_float(call, to_double(value));
}

Int round_timestamp(const Invocation& call, Int value) {
    return round_microseconds(value, call.result.type().precision);
}

Interval round_interval(const Invocation& call, Interval value) {
    return {round_timestamp(call, value.microseconds), value.days, value.months};
}

/// Between dates, timestamps and times of day.
Int through_local_time(const Invocation& call, Int value) {
    const TypeId from = call.args[0]->type().id;
    const TypeId to = call.result.type().id;
    const TimeZone& zone = call.environment.zone;
    const Int local = from == TypeId::kDate          ? date_to_timestamp(value)
                      : from == TypeId::kTimestamptz ? zone.to_local(value)
                                                     : value;
    if (to == TypeId::kDate) return timestamp_to_date(local);
    return round_timestamp(call, to == TypeId::kTimestamptz ? zone.to_instant(local) : local);
}

std::optional<Int> timestamp_to_time(const Invocation& call, Int value) {
    if (!is_finite_timestamp(value)) return {};
    if (call.args[0]->type().id == TypeId::kTimestamptz) value = call.environment.zone.to_local(value);
    return round_timestamp(call, floor_modulo(value, kMicrosPerDay));
}

Int interval_to_time(const Invocation& call, Interval value) {
    return round_timestamp(call, floor_modulo(value.microseconds, kMicrosPerDay));
}
Interval time_to_interval(const Invocation& call, Int value) { return {round_timestamp(call, value)}; }

void jsonb_to_scalar(const Invocation& call) {
    constexpr std::array<Text, 6> kKinds{"null", "string", "numeric", "boolean", "array", "object"};
    const Type type = call.result.type();
    const TextParser parse = text_parser(type);
    for_each_row<Text>(call, [&](RowIndex row, Text json) {
        const JsonKind kind = kind_of_json(json);
        if (kind == JsonKind::kNull) return call.result.set_null(row);
        if (kind != (is_number(type) ? JsonKind::kNumber : JsonKind::kBoolean))
            fail(sqlstate::kInvalidParameterValue, "cannot cast jsonb {} to type {}",
                 kKinds[static_cast<std::size_t>(kind)], type_name(type.id));
        if (!is_integer(type)) return parse(json, call.result, row, call.arena, {});
        store_result(call.result, row, numeric_to_integer(call, parse_numeric(json).value_or(kNotANumber)));
    });
}

void from_text(const Invocation& call) {
    const TextParser parse = text_parser(call.result.type());
    for_each_row<Text>(call, [&](RowIndex row, Text text) {
        parse(text, call.result, row, call.arena, call.environment.zone);
    });
}

/// An explicit cast to varchar(n) cuts the text short, where an assignment fails.
template <bool Truncate>
void any_to_text(const Invocation& call) {
    const Vector& source = *call.args[0];
    const Type type = call.result.type();
    const TextParser check_length = text_parser(type);
    TextBuffer buffer(&call.arena);
    for (const RowIndex row : call.rows) {
        buffer.clear();
        if (source.type().is(TypeId::kBoolean)) {
            buffer = source.data<Int>()[row] != 0 ? "true" : "false";
        } else if (source.type().is(TypeId::kChar)) {
            buffer = source.data<Text>()[row];
        } else {
            append_text(buffer, source, row, call.environment.zone);
        }
        if (Truncate && type.precision >= 0)
            buffer.resize(character_offset(buffer, static_cast<std::size_t>(type.precision)));
        check_length(keep_text(call, buffer), call.result, row, call.arena, {});
    }
}

template <Coercion Kind>
void array_to_array(const Invocation& call) {
    Vector from(element_of(call.args[0]->type()), call.arena);
    Vector to(element_of(call.result.type()), call.arena);
    const Function& cast = cast_function(from.type(), to.type(), Kind, call.environment.zone);
    const Vector* const argument = &from;
    TextBuffer buffer(&call.arena);
    for_each_row<Text>(call, [&](RowIndex row, Text array) {
        buffer.clear();
        for (ArrayReader reader(from.type().id, array); reader.next();) {
            from.reset(1);
            to.reset(1);
            reader.copy_to(from, 0);
            if (reader.is_null()) {
                to.set_null(0);
            } else {
                cast.kernel(
                    {cast, {&argument, 1}, all_rows(1), to, call.arena, call.environment, call.limits});
            }
            append_element(buffer, to, 0);
        }
        store_result(call.result, row, keep_text(call, buffer));
    });
}

template <auto F>
constexpr Function kCastWith{
    .name = "cast", .kernel = kernel_of<F>, .meaning = Meaning::kCast, .may_read_zone = true};
template <auto F>
constexpr Function kSafeCastWith{.name = "cast",
                                 .kernel = kernel_of<F>,
                                 .meaning = Meaning::kCast,
                                 .never_fails = true,
                                 .may_read_zone = true};
constexpr Function kRelabelCast{"cast", pass_first, true, Meaning::kRelabel};

const Function& number_cast(Type from, Type to) {
    if (from.form() == Form::kInt) {
        if (to.id == TypeId::kBoolean) return kSafeCastWith<integer_to_boolean>;
        if (to.form() == Form::kInt)
            return ranks_below(from, to) ? kRelabelCast : kCastWith<integer_to_integer>;
        if (to.form() == Form::kNumeric)
            return to.precision < 0 ? kSafeCastWith<integers_to_numerics> : kCastWith<integer_to_numeric>;
        return to.id == TypeId::kReal ? kSafeCastWith<integer_to_real> : kSafeCastWith<integer_to_double>;
    }
    if (from.form() == Form::kFloat) {
        if (to.form() == Form::kFloat)
            return to.id == TypeId::kDouble ? kRelabelCast : kCastWith<float_to_float>;
        return to.form() == Form::kInt ? kCastWith<float_to_integer> : kCastWith<float_to_numeric>;
    }
    if (to.form() == Form::kNumeric) return kCastWith<constrained>;
    if (to.id == TypeId::kDouble) return kSafeCastWith<numeric_to_float>;
    return to.form() == Form::kInt ? kCastWith<numeric_to_integer> : kCastWith<numeric_to_float>;
}

}  // namespace

bool can_cast(Type from, Type to, Coercion coercion) {
    if (from.is_array && to.is_array) return can_cast(element_of(from), element_of(to), coercion);
    if (from.id == TypeId::kUnknown || without_modifiers(from) == without_modifiers(to)) return true;
    const bool is_assignment = coercion >= Coercion::kAssignment;
    if (from.category() == to.category() && from.category() != TypeCategory::kAlone)
        return is_assignment || ranks_below(from, to);
    if (from.is(TypeId::kTime) && to.is(TypeId::kInterval)) return true;
    const bool has_time =
        from.is(TypeId::kInterval) || from.is(TypeId::kTimestamp) || from.is(TypeId::kTimestamptz);
    if (is_string(to) || (is_json(from) && is_json(to)) || (has_time && to.is(TypeId::kTime)))
        return is_assignment;
    return coercion == Coercion::kExplicit &&
           (is_string(from) || (from.is(TypeId::kBoolean) && to.is(TypeId::kInteger)) ||
            (from.is(TypeId::kInteger) && to.is(TypeId::kBoolean)) ||
            (from.is(TypeId::kJsonb) && (is_number(to) || to.is(TypeId::kBoolean))));
}

const Function& cast_function(Type from, Type to, Coercion coercion, const TimeZone& zone) {
    const bool is_explicit = coercion == Coercion::kExplicit;
    if (from == to || without_modifiers(from) == to) return kRelabelCast;
    if (from.is_array && to.is_array) {
        return is_explicit ? kCastWith<array_to_array<Coercion::kExplicit>>
                           : kCastWith<array_to_array<Coercion::kAssignment>>;
    }
    if ((to == TypeId::kText && (is_string(from) || is_json(from))) ||
        (from.is(TypeId::kJsonb) && to.is(TypeId::kJson)))
        return kRelabelCast;
    if (is_string(to)) return is_explicit ? kSafeCastWith<any_to_text<true>> : kCastWith<any_to_text<false>>;
    if (from.id == TypeId::kJsonb) return kCastWith<jsonb_to_scalar>;
    if (from.form() == Form::kBytes) return kCastWith<from_text>;
    if (from.id == TypeId::kInterval)
        return to.id == TypeId::kTime ? kCastWith<interval_to_time> : kCastWith<round_interval>;
    if (from.id == TypeId::kTime)
        return to.id == TypeId::kTime ? kCastWith<round_timestamp> : kCastWith<time_to_interval>;
    if (to.id == TypeId::kTime) return kCastWith<timestamp_to_time>;
    if (!is_datetime(from)) return number_cast(from, to);
    if (!zone.is_utc() && (from.id == TypeId::kTimestamptz) != (to.id == TypeId::kTimestamptz))
        return kCastWith<through_local_time>;
    if (from.id == TypeId::kDate) return kCastWith<date_to_timestamp>;
    if (to.id == TypeId::kDate) return kCastWith<timestamp_to_date>;
    return to.precision < 0 ? kRelabelCast : kCastWith<round_timestamp>;
}

std::optional<Type> common_type(Type a, Type b) {
    if (a == b || b.id == TypeId::kUnknown) return a == b ? a : without_modifiers(a);
    if (can_cast(a, b, Coercion::kImplicit)) return without_modifiers(b);
    if (can_cast(b, a, Coercion::kImplicit)) return without_modifiers(a);
    return {};
}

}  // namespace sortie::engine
