#include "session/host/arguments.hpp"

#include "session/host/access.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/functions/casts.hpp"
#include "types/functions/single_call.hpp"
#include "types/text_form.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

static_assert(static_cast<int>(SqlType::kInterval) == static_cast<int>(TypeId::kInterval));
static_assert(static_cast<int>(SqlType::kJsonb) == static_cast<int>(TypeId::kJsonb));
static_assert(!is_type_id(static_cast<TypeId>(SqlType::kArray)),
              "no type may take the public number of arrays");

/// A value that is not text, in the form of its literal_type().
struct HeldValue {
    Value operator()(std::monostate) const { return {}; }
    Value operator()(bool flag) const { return std::int64_t{flag}; }
    Value operator()(std::int64_t number) const { return number; }
    Value operator()(double number) const { return number; }
    Value operator()(std::string_view text) const { return std::string(text); }
    Value operator()(Bytes bytes) const {
        return std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    }
    Value operator()(std::chrono::microseconds interval) const { return Interval{interval.count()}; }
    Value operator()(Date date) const {
        if (date == Date::max() || date == Date::min())
            return date == Date::max() ? kDateInfinity : kDateMinusInfinity;
        return checked_date(std::max<std::int64_t>(date.time_since_epoch().count(), kDateMinusInfinity) +
                            kUnixEpochDay);
    }
    Value operator()(Timestamp time) const {
        if (time == Timestamp::max() || time == Timestamp::min()) return time.time_since_epoch().count();
        return checked_timestamp(Int128{time.time_since_epoch().count()} + kUnixEpochMicros);
    }
};

}  // namespace

Type engine_type(SqlType type) {
    if (type == SqlType::kArray) return array_of(TypeId::kText);
    const auto id = static_cast<TypeId>(type);
    if (id == TypeId::kUnknown || !is_type_id(id))
        fail(sqlstate::kInvalidParameterValue, "{} is not a type", static_cast<int>(type));
    return id;
}

Column public_column(std::string name, Type type) {
    if (type.id == TypeId::kUnknown) type.id = TypeId::kText;
    return {std::move(name), type.is_array ? SqlType::kArray : static_cast<SqlType>(type.id),
            type_name(type)};
}

Type literal_type(const Argument& value) {
    if (const std::optional<SqlType> type = detail::Access::text_type(value))
        return detail::Access::is_array(value) ? array_of(engine_type(*type)) : engine_type(*type);
    using enum TypeId;
    // In the order of Argument::Held.
    constexpr std::array kTypes{kUnknown, kBoolean, kBigint,    kDouble,  kUnknown,
                                kBytea,   kDate,    kTimestamp, kInterval};
    const auto* number = std::get_if<std::int64_t>(&value.held());
    return number != nullptr && std::in_range<std::int32_t>(*number) ? kInteger
                                                                     : kTypes[value.held().index()];
}

bool suits(const Argument& value, Type literal) {
    const Type own = literal_type(value);
    return own == literal || value.held().index() == 0 ||
           (own.is(TypeId::kInteger) && literal.is(TypeId::kBigint));
}

Value to_value(const Argument& value, Type type, const TimeZone& zone, Context& context) {
    const auto* text = std::get_if<std::string_view>(&value.held());
    if (text != nullptr) require_utf8(*text);
    if (text != nullptr && !detail::Access::text_type(value)) return parse_value(*text, type, zone);
    Value held = text != nullptr ? parse_value(*text, literal_type(value), zone)
                                 : std::visit(HeldValue(), value.held());
    if (suits(value, type)) return held;

    if (const auto* bytes = std::get_if<Bytes>(&value.held());
        bytes && bytes->size() == kUuidBytes && type.is(TypeId::kUuid))
        return held;

    const Type from = literal_type(value);
    if (!can_cast(from, type, Coercion::kAssignment)) {
        fail(sqlstate::kDatatypeMismatch, "a value of type {} cannot be used as type {}", type_name(from),
             type_name(type));
    }
    const TimeZone own_zone = is_in_utc(value) ? TimeZone() : zone;
    const Function& cast = cast_function(from, type, Coercion::kAssignment, own_zone);
    return cast.meaning == Meaning::kRelabel ? held
                                             : call_once(cast, {{{from, held}}}, type, context, {}, own_zone);
}

}  // namespace sortie::engine
