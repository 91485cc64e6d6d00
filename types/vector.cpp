#include "types/vector.hpp"

#include <array>

namespace sortie::engine {
namespace {

constexpr auto kEveryRow = [] {
    std::array<RowIndex, kBatchRows> rows{};
    for (std::size_t i = 0; i < kBatchRows; ++i) rows[i] = static_cast<RowIndex>(i);
    return rows;
}();

std::size_t bytes_per_value(Type type) {
    return with_form(type.form(), [](auto value) { return sizeof value; });
}

}  // namespace

Selection all_rows(std::size_t count) { return {kEveryRow.data(), count}; }

void Vector::reset(std::size_t rows) {
    storage_.clear();
    const std::size_t bytes = rows * (bytes_per_value(type_) + sizeof(bool));
    storage_.reserve(bytes);
    storage_.resize(bytes);
    size_ = rows;
    nulls_ = nullptr;
    give_up_narrow();
}

std::int64_t* Vector::make_narrow(std::uint8_t scale) {
    narrow_.clear();
    narrow_.resize(size_);
    scale_ = scale;
    is_narrow_ = needs_widening_ = true;
    return narrow_.data();
}

void Vector::widen() const {
    auto* wide = reinterpret_cast<Numeric*>(storage_.data());
    for (const std::uint8_t scale = scale_; const std::int64_t coefficient : narrow_)
        *wide++ = {coefficient, scale};
    needs_widening_ = false;
}

void Vector::start_nulls() {
    nulls_ = reinterpret_cast<bool*>(storage_.end() - size_);
    std::fill_n(nulls_, size_, false);
}

Value Vector::get(std::size_t row) const {
    if (is_null(row)) return {};
    return with_form(type_.form(), [&]<class T>(T) { return value_of(data<T>()[row]); });
}

void Vector::set(std::size_t row, const Value& value) {
    if (engine::is_null(value)) return set_null(row);
    with_form(type_.form(), [&]<class T>(T) { data<T>()[row] = value_as<T>(value); });
}

void Vector::set(std::size_t row, const Vector& source, std::size_t source_row) {
    if (source.is_null(source_row)) return set_null(row);
    with_form(type_.form(), [&]<class T>(T) { data<T>()[row] = source.data<T>()[source_row]; });
}

void Vector::gather(const Vector& source, Selection rows) {
    reset(rows.size());
    const auto pick = [rows](const auto* from, auto* to) {
        for (const RowIndex row : rows) *to++ = from[row];
    };
    if (source.is_narrow_) {
        pick(source.coefficients(), make_narrow(source.scale_));
    } else {
        with_form(type_.form(), [&]<class T>(T) { pick(source.data<T>(), data<T>()); });
    }
    if (!source.may_have_nulls()) return;
    start_nulls();
    for (std::size_t i = 0; i < rows.size(); ++i) nulls_[i] = source.nulls_[rows[i]];
}

void Vector::copy(const Vector& source, Selection rows) {
    with_form(type_.form(), [&]<class T>(T) {
        T* to = data<T>();
        for (const T* from = source.data<T>(); const RowIndex row : rows) to[row] = from[row];
    });
    if (!source.may_have_nulls()) return;
    for (const RowIndex row : rows) {
        if (source.nulls_[row]) set_null(row);
    }
}

void Vector::fill(const Value& value, std::size_t rows) {
    reset(rows);
    for (std::size_t row = 0; row < rows; ++row) set(row, value);
}

}  // namespace sortie::engine
