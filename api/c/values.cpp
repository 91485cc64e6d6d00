#include "api/c/values.hpp"

#include "api/c/errors.hpp"
#include "types/failure.hpp"

namespace sortie::c {

Argument argument_from(const sortie_value& value) {
    const auto text = [&] { return std::string_view(value.size == 0 ? "" : given(value.data), value.size); };
    switch (value.kind) {
        case SORTIE_NULL: return {};
        case SORTIE_BOOLEAN: return value.integer != 0;
        case SORTIE_INTEGER: return value.integer;
        case SORTIE_DOUBLE: return value.real;
        case SORTIE_TEXT: return text();
        case SORTIE_BYTES: return std::as_bytes(std::span<const char>(text()));
        case SORTIE_DATE: return Date(std::chrono::days(value.integer));
        case SORTIE_TIMESTAMP: return Timestamp(std::chrono::microseconds(value.integer));
        case SORTIE_INTERVAL: return std::chrono::microseconds(value.integer);
    }
    throw Error(engine::sqlstate::kInvalidParameterValue, "a value has an unknown kind");
}

std::vector<Argument> arguments_from(const sortie_value* values, std::size_t count) {
    std::vector<Argument> arguments(count);
    for (std::size_t i = 0; i < count; ++i) arguments[i] = argument_from(given(values)[i]);
    return arguments;
}

sortie_value value_from(const Row& row, std::size_t column, sortie_kind kind) {
    const auto of_bytes = [&](auto bytes) {
        return sortie_value{
            .kind = kind, .data = reinterpret_cast<const char*>(bytes.data()), .size = bytes.size()};
    };
    switch (row.is_null(column) ? SORTIE_NULL : kind) {
        case SORTIE_BOOLEAN: return {kind, row.get<bool>(column)};
        case SORTIE_INTEGER: return {kind, row.get<std::int64_t>(column)};
        case SORTIE_DOUBLE: return {.kind = kind, .real = row.get<double>(column)};
        case SORTIE_TEXT: return of_bytes(row.get<std::string_view>(column));
        case SORTIE_BYTES: return of_bytes(row.get<Bytes>(column));
        case SORTIE_DATE: return {kind, row.get<Date>(column).time_since_epoch().count()};
        case SORTIE_TIMESTAMP: return {kind, row.get<Timestamp>(column).time_since_epoch().count()};
        case SORTIE_INTERVAL: return {kind, row.get<std::chrono::microseconds>(column).count()};
        default:
            if (!row.is_null(column))
                throw Error(engine::sqlstate::kInvalidParameterValue, "a value cannot be read as that kind");
            return {SORTIE_NULL};
    }
}

}  // namespace sortie::c
