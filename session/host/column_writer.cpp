#include "session/host/column_writer.hpp"

#include "executor/expr/evaluator.hpp"
#include "session/host/access.hpp"
#include "session/host/arguments.hpp"
#include "types/arena_copy.hpp"
#include "types/text_form.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {

void ColumnWriter::start_batch() {
    row_ = 0;
    capacity_ = rows_per_batch(columns_.size());
    last_row_ = capacity_ - 1;
    arena_.reset();
    for (Vector& column : columns_) column.reset(capacity_);
}

bool ColumnWriter::is_full() const { return row_ == capacity_ || arena_.bytes() >= kBytesPerBatch; }

void ColumnWriter::require_no_failure() const {
    if (failure_) std::rethrow_exception(failure_);
}

void ColumnWriter::append_row(std::span<const Argument> values) {
    try {
        if (values.size() != columns_.size()) {
            fail(sqlstate::kDatatypeMismatch, "a row of {} values was appended, where there are {} columns",
                 values.size(), columns_.size());
        }
        if (row_ > last_row_) fail(sqlstate::kCardinalityViolation, "a callback appended more than one row");
        for (std::size_t i = 0; i < values.size(); ++i) set(columns_[i], values[i]);
        ++row_;
    } catch (...) {
        failure_ = std::current_exception();
        throw;
    }
}

void ColumnWriter::set(Vector& column, const Argument& value) {
    const Type type = column.type();
    const auto* integer = std::get_if<std::int64_t>(&value.held());
    const auto* real = std::get_if<double>(&value.held());
    if (integer &&
        (type.is(TypeId::kBigint) || (type.is(TypeId::kInteger) && std::in_range<std::int32_t>(*integer)))) {
        column.data<std::int64_t>()[row_] = *integer;
    } else if (real && type.is(TypeId::kDouble)) {
        column.data<double>()[row_] = *real;
    } else if (const auto* text = std::get_if<std::string_view>(&value.held());
               text &&
               (!detail::Access::text_type(value) || literal_type(value) == without_modifiers(type))) {
        require_utf8(*text);
        text_parser(type)(is_string(type) ? copy_to(arena_, *text) : *text, column, row_, arena_, zone_);
    } else {
        set_copy(column, row_, to_value(value, type, zone_, arena_), arena_);
    }
}

}  // namespace sortie::engine
