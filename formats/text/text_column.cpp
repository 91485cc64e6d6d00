#include "formats/text/text_column.hpp"

#include <cmath>

#include "formats/text/written_values.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/identifier.hpp"
#include "types/text_form.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

[[noreturn]] void fail_ambiguous_number(std::string_view text) {
    throw Misfit(sqlstate::kInvalidTextRepresentation,
                 fmt::format("cannot tell whether \"{}\" has a decimal mark or a thousands separator", text),
                 {}, "Give read_csv the option decimal => '.' or decimal => ','.");
}

std::optional<Numeric> read_column_decimal(std::string_view text, const TextColumn& column) {
    const std::optional<Numeric> value = read_written_decimal(text, column.decimal_mark.value_or('.'));
    if (column.decimal_mark) return value;
    const std::optional<Numeric> other = read_written_decimal(text, ',');
    if (value && other && compare(*value, *other) != 0) fail_ambiguous_number(text);
    return value ? value : other;
}

std::optional<std::int64_t> read_column_time(std::string_view text, const TextColumn& column) {
    std::optional<WrittenTime> time =
        column.is_year_first ? read_year_first(text)
                             : read_written_time(text, column.date_order.value_or(DateOrder::kMonthFirst));
    const bool starts_with_year = text.size() > 4 && text[4] == '-' && is_digit(text[2]) && is_digit(text[1]);
    if (!column.date_order && !column.is_year_first && !starts_with_year) {
        const std::optional<WrittenTime> other = read_written_time(text, DateOrder::kDayFirst);
        if (time && other && time->date.day != other->date.day) {
            throw Misfit(sqlstate::kInvalidDatetimeFormat,
                         fmt::format("cannot tell the day from the month in \"{}\"", text), {},
                         "Give read_csv the option date_order => 'DMY' or date_order => 'MDY'.");
        }
        if (!time) time = other;
    }
    if (!time || (time->zone && column.type.id != TypeId::kTimestamptz)) return {};
    if (column.type.id == TypeId::kDate && time->microseconds != 0) return {};
    return datetime_of(*time, column.type, column.zone);
}

template <class Stored, class T>
bool store_if_read(std::optional<T> value, Vector& out, std::size_t row) {
    if (value) out.data<Stored>()[row] = *value;
    return value.has_value();
}

}  // namespace

bool TextColumn::read(std::string_view text, Vector& out, std::size_t row) const {
    if (type.is_array) return false;
    switch (type.id) {
        case TypeId::kBoolean: return store_if_read<std::int64_t>(read_written_boolean(text), out, row);
        case TypeId::kBigint: return store_if_read<std::int64_t>(read_written_integer(text), out, row);
        case TypeId::kNumeric: {
            std::optional<Numeric> value = read_column_decimal(text, *this);
            if (value && type.precision >= 0) value = constrain(*value, type.precision, type.scale);
            return store_if_read<Numeric>(value, out, row);
        }
        case TypeId::kReal:
        case TypeId::kDouble: {
            std::optional<double> value =
                read_written_float(text, decimal_mark.value_or(text.find(',') == text.npos ? '.' : ','));
            if (!decimal_mark) read_column_decimal(text, *this);
            if (value && type.id == TypeId::kReal) {
                const float narrowed = static_cast<float>(*value);
                if (std::isinf(narrowed) != std::isinf(*value) || (narrowed == 0) != (*value == 0))
                    return false;
                value = narrowed;
            }
            return store_if_read<double>(value, out, row);
        }
        case TypeId::kDate:
        case TypeId::kTimestamp:
        case TypeId::kTimestamptz:
            return store_if_read<std::int64_t>(read_column_time(text, *this), out, row);
        default: return false;
    }
}

void TextColumn::read_misfit(std::string_view text, Vector& out, std::size_t row, GenerationContext& arena,
                             std::string_view function) const {
    if (is_declared) return text_parser(type)(text, out, row, arena, zone);
    constexpr std::size_t kMostShown = 60;
    const std::optional<WrittenTime> time =
        is_datetime(type) ? read_written_time(text, date_order.value_or(DateOrder::kMonthFirst))
                          : std::nullopt;
    const bool is_fraction = is_number(type) && read_written_float(text, decimal_mark.value_or('.'));
    const char* wider = time ? (time->zone ? "timestamptz" : "timestamp") : is_fraction ? "numeric" : "text";
    throw Misfit(sqlstate::kInvalidTextRepresentation,
                 fmt::format("\"{}\" does not fit the type {}, which the first rows suggested",
                             text.substr(0, character_offset(text, kMostShown)), type_name(type)),
                 {},
                 fmt::format("Give {} the option types => '{} {}', or all_text => true.", function,
                             quote_identifier(to_lower(name)), wider));
}

void TextColumn::fail_on_line(const Error& error, std::uint64_t line) const {
    const std::string message = fmt::format("line {}, column \"{}\": {}", line, name, error.what());
    if (dynamic_cast<const Misfit*>(&error) != nullptr)
        throw Misfit(error.sqlstate(), message, {}, error.hint());
    throw Error(error.sqlstate(), message, {}, error.hint());
}

}  // namespace sortie::engine
