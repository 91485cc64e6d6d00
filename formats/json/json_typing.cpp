#include "formats/json/json_typing.hpp"

#include "formats/text/written_values.hpp"
#include "types/functions/casts.hpp"

namespace sortie::engine {
namespace {

Type type_of_json_number(std::string_view text) {
    if (read_written_integer(text)) return TypeId::kBigint;
    if (read_written_decimal(text, '.')) return TypeId::kNumeric;
    return read_written_float(text, '.') ? TypeId::kDouble : TypeId::kText;
}

/// Only ISO 8601 is a date.
Type type_of_json_string(std::string_view text) {
    const auto time = has_iso_date(text) ? read_written_time(text, DateOrder::kMonthFirst) : std::nullopt;
    return !time            ? TypeId::kText
           : time->zone     ? TypeId::kTimestamptz
           : time->has_time ? TypeId::kTimestamp
                            : TypeId::kDate;
}

}  // namespace

void observe_json_value(TextColumn& column, const JsonSplitter::Member& member) {
    column.bytes += member.text.size();
    if (member.kind >= JsonKind::kArray) column.type = TypeId::kJsonb;
    if (member.kind == JsonKind::kNull || column.type.is(TypeId::kText) || column.type.is(TypeId::kJsonb))
        return;
    const Type own = member.kind == JsonKind::kBoolean  ? TypeId::kBoolean
                     : member.kind == JsonKind::kNumber ? type_of_json_number(member.text)
                                                        : type_of_json_string(member.text);
    if (own != column.type) column.type = common_type(column.type, own).value_or(TypeId::kText);
    // A whole number that would round as a double is likely an identifier.
    column.has_long_integer |=
        is_number(own) && member.text.size() > kExactDoubleDigits && !read_written_float(member.text, '.');
    if (column.type.is(TypeId::kDouble) && column.has_long_integer) column.type = TypeId::kText;
}

bool takes_json_kind(Type type, JsonKind kind) {
    switch (kind) {
        case JsonKind::kBoolean: return type.is(TypeId::kBoolean);
        case JsonKind::kNumber: return is_number(type);
        case JsonKind::kString: return is_datetime(type);
        default: return false;
    }
}

}  // namespace sortie::engine
