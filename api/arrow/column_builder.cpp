#include "api/arrow/column_builder.hpp"

#include <cmath>

#include "types/array_value.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/short_copy.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {
namespace {

using ArrowLayout = ArrowType::Layout;

/// Appends `count` set bits to a bitmap that has `length`.
void extend_bits(ArrowBuffer& bits, std::size_t length, std::size_t count) {
    const std::size_t added = (length + count + 7) / 8 - bits.size();
    std::fill_n(bits.extend<std::uint8_t>(added), added, 0xFF);
}

void clear_bit(ArrowBuffer& bits, std::size_t position) {
    bits.data()[position / 8] &= ~(std::byte{1} << position % 8);
}

std::int64_t checked_interval_part(Int128 count) {
    if (count != static_cast<std::int64_t>(count))
        fail(sqlstate::kIntervalFieldOverflow, "an interval is out of Arrow's range");
    return static_cast<std::int64_t>(count);
}

}  // namespace

ArrowColumnBuilder::ArrowColumnBuilder(std::string_view name, Type type, const ArrowType& arrow)
    : name_(name),
      type_(type),
      arrow_(arrow),
      elements_(type.is_array ? std::make_unique<ArrowColumnBuilder>(name, element_of(type), arrow)
                              : nullptr) {
    if (type.is_array || arrow.layout == ArrowLayout::kBytes || arrow.layout == ArrowLayout::kPrinted)
        *offsets_.extend<std::int32_t>(1) = 0;
}

ArrowOwner<ArrowSchema> ArrowColumnBuilder::schema(std::string_view name) const {
    std::vector<ArrowOwner<ArrowSchema>> children;
    if (elements_) children.push_back(elements_->schema("item"));
    return make_arrow_schema(elements_ ? "+l" : arrow_.format, std::string(name), std::move(children));
}

void ArrowColumnBuilder::append(const Vector& column, std::size_t first_row, std::size_t end_row) {
    with_form(type_.form(), [&]<class T>(T) {
        add_with_validity(Values<T>{{column.data<T>() + first_row, end_row - first_row},
                                    column.may_have_nulls() ? column.nulls() + first_row : nullptr});
    });
}

template <class T>
void ArrowColumnBuilder::add_with_validity(Values<T> values) {
    add(values);
    extend_bits(validity_, length_, values.all.size());
    for (std::size_t i = 0; values.nulls != nullptr && i < values.all.size(); ++i) {
        if (values.nulls[i]) clear_bit(validity_, length_ + i);
        nulls_ += values.nulls[i];
    }
    length_ += values.all.size();
}

template <class T, class Convert>
void ArrowColumnBuilder::add_fixed(Values<T> values, const Convert& convert) {
    using Stored = decltype(convert(T()));
    Stored* out = data_.extend<Stored>(values.all.size());
    for (std::size_t i = 0; i < values.all.size(); ++i)
        out[i] = values.is_null(i) ? Stored() : convert(values.all[i]);
}

template <class T, class Write>
void ArrowColumnBuilder::add_varying(Values<T> values, const Write& write) {
    auto* ends = offsets_.extend<std::int32_t>(values.all.size());
    std::size_t end = 0;
    for (std::size_t i = 0; i < values.all.size(); ++i) {
        if (!values.is_null(i)) write(values.all[i]);
        end = elements_ ? elements_->length_ : data_.size();
        ends[i] = static_cast<std::int32_t>(end);
    }
    if (!std::in_range<std::int32_t>(end))
        fail(sqlstate::kProgramLimitExceeded, "values are too long for an Arrow array");
}

void ArrowColumnBuilder::add(Values<std::int64_t> values) {
    switch (arrow_.layout) {
        case ArrowLayout::kInt16:
            return add_fixed(values, [](std::int64_t n) { return static_cast<std::int16_t>(n); });
        case ArrowLayout::kInt32:
            return add_fixed(values, [](std::int64_t n) { return static_cast<std::int32_t>(n); });
        case ArrowLayout::kInt64: return add_fixed(values, [](std::int64_t n) { return n; });
        case ArrowLayout::kDate:
            return add_fixed(values, [&](std::int64_t days) {
                return static_cast<std::int32_t>(is_finite_date(days) ? days - kUnixEpochDay : extreme(days));
            });
        case ArrowLayout::kTime:
            return add_fixed(values,
                             [&](std::int64_t time) { return time < kMicrosPerDay ? time : extreme(time); });
        case ArrowLayout::kTimestamp:
            return add_fixed(values, [&](std::int64_t time) {
                if (!is_finite_timestamp(time)) return extreme(time);
                if (__builtin_sub_overflow(time, kUnixEpochMicros, &time))
                    fail(sqlstate::kDatetimeFieldOverflow, "a timestamp is out of Arrow's range");
                return time;
            });
        default: extend_bits(data_, length_, values.all.size());
    }
    for (std::size_t i = 0; i < values.all.size(); ++i) {
        if (values.is_null(i) || values.all[i] == 0) clear_bit(data_, length_ + i);
    }
}

std::int64_t ArrowColumnBuilder::extreme(std::int64_t value) const {
    if (arrow_.keeps_extremes) return value;
    throw Error(sqlstate::kDatetimeFieldOverflow,
                fmt::format("column \"{}\" has the value {}, which Arrow cannot hold", name_,
                            arrow_.layout == ArrowLayout::kTime ? "24:00"
                            : value > 0                         ? "infinity"
                                                                : "-infinity"),
                {}, "Replace it with nullif(), or cast it to text.");
}

void ArrowColumnBuilder::add(Values<double> values) {
    if (arrow_.layout == ArrowLayout::kFloat64) return add_fixed(values, [](double x) { return x; });
    add_fixed(values, [](double x) { return static_cast<float>(x); });
}

void ArrowColumnBuilder::add(Values<Numeric> values) {
    if (arrow_.layout == ArrowLayout::kDecimal)
        return add_fixed(values, [&](Numeric x) { return to_decimal(x); });
    if (arrow_.layout == ArrowLayout::kPrinted) {
        std::pmr::string text;
        return add_varying(values, [&](Numeric x) {
            text.clear();
            append_numeric(text, x);
            add_bytes(text);
        });
    }
    add_fixed(values, [&](Numeric x) {
        const double nearest = to_double(x);
        constexpr double kLargestExactWhole = 0x1p53;
        if (arrow_.layout == ArrowLayout::kQuotient && x.is_finite() &&
            std::abs(nearest) >= kLargestExactWhole &&
            static_cast<Int128>(nearest) != round(x, 0, Rounding::kTowardZero).coefficient)
            fail_to_hold(x, "float64");
        return nearest;
    });
}

Int128 ArrowColumnBuilder::to_decimal(Numeric value) const {
    if (value.scale == arrow_.scale) return value.coefficient;
    const Numeric fewest = value.scale > arrow_.scale ? trim_scale(value) : value;
    const int added = arrow_.scale - fewest.scale;
    if (added < 0 || fewest.magnitude() >= power_of_ten(kNumericDigits - added))
        fail_to_hold(value, fmt::format("decimal with {} places", arrow_.scale));
    return fewest.coefficient * power_of_ten(added);
}

void ArrowColumnBuilder::fail_to_hold(Numeric value, std::string_view arrow_type) const {
    std::pmr::string text;
    append_numeric(text, value);
    throw Error(sqlstate::kNumericValueOutOfRange,
                fmt::format("column \"{}\" has the value {}, which an Arrow {} cannot hold", name_,
                            std::string_view(text), arrow_type),
                {}, "Cast it to a numeric(p, s), to double precision or to text.");
}

void ArrowColumnBuilder::add(Values<Interval> values) {
    if (arrow_.layout == ArrowLayout::kDuration)
        return add_fixed(values, [](Interval x) { return checked_interval_part(total_microseconds(x)); });
    add_fixed(values, [](Interval x) {
        return ArrowInterval{x.months, x.days, checked_interval_part(Int128{x.microseconds} * 1000)};
    });
}

void ArrowColumnBuilder::add(Values<std::string_view> values) {
    if (elements_) return add_varying(values, [&](std::string_view array) { add_elements(array); });
    if (arrow_.layout == ArrowLayout::kBytes)
        return add_varying(values, [&](std::string_view bytes) { add_bytes(bytes); });
    std::pmr::string text;
    add_varying(values, [&](std::string_view value) {
        text.clear();
        append_text(text, type_, value, {});
        add_bytes(text);
    });
}

inline void ArrowColumnBuilder::add_bytes(std::string_view bytes) {
    copy_short(data_.extend<std::byte>(bytes.size()), bytes.data(), bytes.size());
}

void ArrowColumnBuilder::add_elements(std::string_view array) {
    with_form(element_of(type_).form(), [&]<class T>(T) {
        for (ArrayReader reader(type_.id, array); reader.next();) {
            const bool is_null = reader.is_null();
            const T element = is_null ? T() : reader.get<T>();
            elements_->add_with_validity(Values<T>{{&element, 1}, &is_null});
        }
    });
}

void ArrowColumnBuilder::expect(std::size_t times) {
    for (ArrowBuffer* buffer : {&validity_, &offsets_, &data_}) buffer->reserve(buffer->size() * times);
}

std::size_t ArrowColumnBuilder::bytes() const {
    return offsets_.size() + data_.size() + (elements_ ? elements_->bytes() : 0);
}

ArrowOwner<ArrowArray> ArrowColumnBuilder::finish() && {
    expect(0);
    std::vector<ArrowOwner<ArrowArray>> children;
    if (elements_) children.push_back(std::move(*elements_).finish());
    std::vector<ArrowBuffer> buffers;
    buffers.push_back(std::move(validity_));
    if (offsets_.size() > 0) buffers.push_back(std::move(offsets_));
    if (!elements_) buffers.push_back(std::move(data_));
    return make_arrow_array(length_, nulls_, std::move(buffers), std::move(children));
}

}  // namespace sortie::engine
