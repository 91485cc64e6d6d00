#include "session/host/row_reader.hpp"

#include "types/ascii.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {
namespace {

bool fits_64_bits(Int128 value) { return value == static_cast<std::int64_t>(value); }

}  // namespace

void RowReader::fail_invalid() {
    fail(sqlstate::kObjectNotInPrerequisiteState, "the row is no longer valid");
}

void RowReader::fail_position(std::size_t column) const {
    fail(sqlstate::kUndefinedColumn, "there is no column {}: the row has {}", column, size());
}

void RowReader::fail_null(std::size_t column) const {
    throw Error(sqlstate::kNullValueNotAllowed, label(column) + " is NULL", {},
                "Read it as a std::optional.");
}

std::string RowReader::label(std::size_t column) const {
    return columns_.empty() ? fmt::format("argument {}", column)
                            : fmt::format("column \"{}\"", columns_[column].name);
}

void RowReader::fail_type(std::size_t column, std::string_view wanted) const {
    fail(sqlstate::kDatatypeMismatch, "{} has type {}, and cannot be read as {}", label(column),
         type_name(vector(column).type()), wanted);
}

void RowReader::fail_range(std::size_t column) const {
    fail(sqlstate::kNumericValueOutOfRange, "the value of {} does not fit the C++ type", label(column));
}

std::size_t RowReader::position_of(std::string_view name) const {
    auto found = std::ranges::find(columns_, name, &Column::name);
    // SQL folds the names that it is given, so the host may well spell one in capitals.
    if (found == columns_.end())
        found = std::ranges::find_if(
            columns_, [&](const Column& column) { return equal_ignoring_case(column.name, name); });
    if (found == columns_.end()) fail(sqlstate::kUndefinedColumn, "the result has no column \"{}\"", name);
    return static_cast<std::size_t>(found - columns_.begin());
}

bool RowReader::get_boolean(std::size_t column) const {
    const Vector& values = present(column);
    if (!values.type().is(TypeId::kBoolean)) fail_type(column, "a bool");
    return values.data<std::int64_t>()[row_] != 0;
}

std::int64_t RowReader::get_integer(std::size_t column) const {
    const Vector& values = present(column);
    if (is_integer(values.type())) return values.data<std::int64_t>()[row_];
    if (!values.type().is(TypeId::kNumeric)) fail_type(column, "an integer");
    const Numeric number = trim_scale(values.data<Numeric>()[row_]);
    if (number.scale != 0 || !fits_64_bits(number.coefficient)) fail_range(column);
    return static_cast<std::int64_t>(number.coefficient);
}

double RowReader::get_double(std::size_t column) const {
    const Vector& values = present(column);
    if (!is_number(values.type())) fail_type(column, "a number");
    if (is_integer(values.type())) return static_cast<double>(values.data<std::int64_t>()[row_]);
    return values.type().is(TypeId::kNumeric) ? to_double(values.data<Numeric>()[row_])
                                              : values.data<double>()[row_];
}

std::string_view RowReader::get_text(std::size_t column) {
    const Vector& values = present(column);
    if (values.type().is(TypeId::kText) || is_json(values.type()))
        return values.data<std::string_view>()[row_];
    while (texts_.size() < size()) texts_.emplace_back(&context_);
    texts_[column].clear();
    append_text(texts_[column], values, row_, zone_);
    return texts_[column];
}

Bytes RowReader::get_bytes(std::size_t column) const {
    const Vector& values = present(column);
    if (!values.type().is(TypeId::kBytea) && !values.type().is(TypeId::kText) &&
        !values.type().is(TypeId::kUuid))
        fail_type(column, "bytes");
    return std::as_bytes(std::span(values.data<std::string_view>()[row_]));
}

Date RowReader::get_date(std::size_t column) const {
    const Vector& values = present(column);
    if (!values.type().is(TypeId::kDate)) fail_type(column, "a date");
    const std::int64_t days = values.data<std::int64_t>()[row_];
    if (!is_finite_date(days)) return days > 0 ? Date::max() : Date::min();
    return Date(std::chrono::days(days - kUnixEpochDay));
}

Timestamp RowReader::get_timestamp(std::size_t column) const {
    const Vector& values = present(column);
    if (!is_datetime(values.type())) fail_type(column, "a timestamp");
    std::int64_t time = values.data<std::int64_t>()[row_];
    if (values.type().is(TypeId::kDate)) time = date_to_timestamp(time);
    if (is_finite_timestamp(time) && __builtin_sub_overflow(time, kUnixEpochMicros, &time))
        fail_range(column);
    return Timestamp(std::chrono::microseconds(time));
}

std::chrono::microseconds RowReader::get_interval(std::size_t column) const {
    const Vector& values = present(column);
    if (values.type().is(TypeId::kTime)) return std::chrono::microseconds(values.data<std::int64_t>()[row_]);
    if (!values.type().is(TypeId::kInterval)) fail_type(column, "a duration");
    const Int128 total = total_microseconds(values.data<Interval>()[row_]);
    if (!fits_64_bits(total)) fail_range(column);
    return std::chrono::microseconds(static_cast<std::int64_t>(total));
}

}  // namespace sortie::engine
