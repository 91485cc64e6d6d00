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
    code_count_ = 0;
    give_up_narrow();
}

std::int64_t* Vector::make_narrow(std::uint8_t scale) {
    words_.clear();
    words_.resize(size_);
    scale_ = scale;
    is_narrow_ = needs_widening_ = true;
    return words_.data();
}

std::int64_t* Vector::make_coded(std::size_t count) {
    words_.clear();
    words_.resize(size_);
    code_count_ = count;
    return words_.data();
}

void Vector::widen() const {
    auto* wide = reinterpret_cast<Numeric*>(storage_.data());
    for (const std::uint8_t scale = scale_; const std::int64_t coefficient : words_)
        *wide++ = {coefficient, scale};
    needs_widening_ = false;
}

void Vector::start_nulls() { std::fill_n(null_flags(), size_, false); }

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
    if (source.code_count_ > 0) pick(source.codes(), make_coded(source.code_count_));
    if (source.may_have_nulls()) pick(source.nulls_, null_flags());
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

void Vector::repeat(const RowIndex* sources, Selection rows) {
    const auto spread = [&](auto* values) {
        for (const RowIndex row : rows) values[row] = values[sources[row]];
    };
    if (is_narrow_) {
        spread(words_.data());
        needs_widening_ = true;
    } else {
        with_form(type_.form(), [&]<class T>(T) { spread(data<T>()); });
    }
    if (may_have_nulls()) spread(nulls_);
}

void Vector::fill(const Value& value, std::size_t rows) {
    reset(rows);
    for (std::size_t row = 0; row < rows; ++row) set(row, value);
}

}  // namespace sortie::engine
