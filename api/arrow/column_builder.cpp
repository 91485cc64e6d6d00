#include "api/arrow/column_builder.hpp"

#include "types/array_value.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {
namespace {

/// What an exported schema or array points into.
template <class Struct>
struct Exported {
    std::vector<ArrowOwner<Struct>> children;
    /// A schema's format and name, or an array's buffers.
    std::vector<std::pmr::string> parts;
    std::vector<Struct*> child_list = {};
    std::vector<const void*> part_list = {};

    static ArrowOwner<Struct> make(std::vector<ArrowOwner<Struct>> children,
                                   std::vector<std::pmr::string> parts) {
        auto held = std::make_unique<Exported>(Exported{std::move(children), std::move(parts)});
        for (Struct& child : held->children) held->child_list.push_back(&child);
        for (const std::pmr::string& part : held->parts) held->part_list.push_back(part.data());
        ArrowOwner<Struct> made;
        made.n_children = std::ssize(held->children);
        made.children = held->child_list.data();
        if constexpr (std::is_same_v<Struct, ArrowSchema>) {
            made.format = held->parts[0].c_str();
            made.name = held->parts[1].c_str();
            made.flags = kArrowNullable;
        } else {
            made.n_buffers = std::ssize(held->parts);
            made.buffers = held->part_list.data();
        }
        made.private_data = held.release();
        made.release = [](Struct* released) {
            delete static_cast<Exported*>(released->private_data);
            released->release = nullptr;
        };
        return made;
    }
};

/// Arrow's decimals have one scale for the column, so other numerics go as their exact text.
bool is_arrow_decimal(Type type) {
    return type.is(TypeId::kNumeric) && type.precision > 0 && type.precision <= kNumericDigits &&
           type.scale >= 0;
}

std::string arrow_format(Type type) {
    if (type.is_array) return "+l";
    if (is_arrow_decimal(type)) return fmt::format("d:{},{}", type.precision, type.scale);
    switch (type.id) {
        case TypeId::kBoolean: return "b";
        case TypeId::kSmallint: return "s";
        case TypeId::kInteger: return "i";
        case TypeId::kBigint: return "l";
        case TypeId::kReal: return "f";
        case TypeId::kDouble: return "g";
        case TypeId::kBytea: return "z";
        case TypeId::kDate: return "tdD";
        case TypeId::kTimestamp: return "tsu:";
        case TypeId::kTimestamptz: return "tsu:UTC";
        case TypeId::kInterval: return "tin";
        case TypeId::kTime: return "ttu";
        case TypeId::kUuid:
        case TypeId::kChar:
        case TypeId::kJson:
        case TypeId::kJsonb:
        case TypeId::kUnknown:
        case TypeId::kNumeric:
        case TypeId::kText: break;
    }
    return "u";
}

void append_bit(std::pmr::string& bits, std::int64_t position, bool value) {
    if (position % 8 == 0) bits.push_back(0);
    bits.back() = static_cast<char>(bits.back() | int{value} << position % 8);
}

void append_offset(std::pmr::string& offsets, std::size_t end) {
    if (!std::in_range<std::int32_t>(end))
        fail(sqlstate::kProgramLimitExceeded, "values are too long for an Arrow array");
    const auto offset = static_cast<std::int32_t>(end);
    offsets.append(reinterpret_cast<const char*>(&offset), sizeof offset);
}

}  // namespace

ArrowColumnBuilder::ArrowColumnBuilder(Type type)
    : type_(type),
      has_offsets_(type.form() == Form::kBytes || (type.form() == Form::kNumeric && !is_arrow_decimal(type))),
      elements_(type.is_array ? std::make_unique<ArrowColumnBuilder>(element_of(type)) : nullptr) {
    append_offset(offsets_, 0);
}

ArrowOwner<ArrowSchema> ArrowColumnBuilder::schema(const std::string& name) const {
    std::vector<ArrowOwner<ArrowSchema>> children;
    if (elements_) children.push_back(elements_->schema("item"));
    return Exported<ArrowSchema>::make(std::move(children),
                                       {std::pmr::string(arrow_format(type_)), std::pmr::string(name)});
}

void ArrowColumnBuilder::append(const Vector& column, std::size_t first_row, std::size_t end_row) {
    with_form(type_.form(), [&]<class T>(T) {
        for (std::size_t row = first_row; row < end_row; ++row) {
            if (!column.is_null(row) || !has_offsets_) add(column.is_null(row) ? T{} : column.data<T>()[row]);
            end_value(column.is_null(row));
        }
    });
}

template <class T>
void ArrowColumnBuilder::add_fixed(T value) {
    data_.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void ArrowColumnBuilder::add(std::int64_t value) {
    switch (type_.id) {
        case TypeId::kBoolean: return append_bit(data_, length_, value != 0);
        case TypeId::kSmallint: return add_fixed(static_cast<std::int16_t>(value));
        case TypeId::kInteger: return add_fixed(static_cast<std::int32_t>(value));
        case TypeId::kTime:
        case TypeId::kBigint: return add_fixed(value);
        case TypeId::kDate:
            return add_fixed(
                static_cast<std::int32_t>(is_finite_date(value) ? value - kUnixEpochDay : value));
        default:
            if (is_finite_timestamp(value) &&
                __builtin_sub_overflow(value, kUnixEpochDay * kMicrosPerDay, &value))
                fail(sqlstate::kDatetimeFieldOverflow, "a timestamp is out of Arrow's range");
            return add_fixed(value);
    }
}

void ArrowColumnBuilder::add(double value) {
    if (type_.id == TypeId::kReal) return add_fixed(static_cast<float>(value));
    add_fixed(value);
}

void ArrowColumnBuilder::add(Numeric value) {
    if (has_offsets_) return append_numeric(data_, value);
    if (!value.is_finite()) fail(sqlstate::kNumericValueOutOfRange, "an Arrow decimal cannot be NaN");
    add_fixed<Int128>(round(value, type_.scale).coefficient);
}

void ArrowColumnBuilder::add(Interval value) {
    ArrowInterval interval{value.months, value.days, 0};
    if (__builtin_mul_overflow(value.microseconds, 1000, &interval.nanoseconds))
        fail(sqlstate::kIntervalFieldOverflow, "an interval is out of Arrow's range");
    add_fixed(interval);
}

void ArrowColumnBuilder::add(std::string_view value) {
    if (type_.is(TypeId::kUuid) || type_.is(TypeId::kChar)) return append_text(data_, type_, value, {});
    if (!elements_) {
        data_ += value;
        return;
    }
    for (ArrayReader reader(type_.id, value); reader.next(); elements_->end_value(reader.is_null())) {
        if (reader.is_null() && elements_->has_offsets_) continue;
        with_form(element_of(type_).form(),
                  [&]<class T>(T) { elements_->add(reader.is_null() ? T{} : reader.get<T>()); });
    }
}

void ArrowColumnBuilder::end_value(bool is_null) {
    append_bit(validity_, length_++, !is_null);
    nulls_ += is_null;
    if (has_offsets_)
        append_offset(offsets_, elements_ ? static_cast<std::size_t>(elements_->length_) : data_.size());
}

std::size_t ArrowColumnBuilder::bytes() const {
    return offsets_.size() + data_.size() + (elements_ ? elements_->bytes() : 0);
}

ArrowOwner<ArrowArray> ArrowColumnBuilder::finish() {
    std::vector<ArrowOwner<ArrowArray>> children;
    if (elements_) children.push_back(elements_->finish());
    std::vector<std::pmr::string> buffers;
    buffers.push_back(std::move(validity_));
    if (has_offsets_) buffers.push_back(std::move(offsets_));
    if (!elements_) buffers.push_back(std::move(data_));
    ArrowOwner<ArrowArray> array = Exported<ArrowArray>::make(std::move(children), std::move(buffers));
    array.length = length_;
    array.null_count = nulls_;
    *this = ArrowColumnBuilder(type_);
    return array;
}

ArrowOwner<ArrowSchema> arrow_struct_schema(std::vector<ArrowOwner<ArrowSchema>> columns) {
    return Exported<ArrowSchema>::make(std::move(columns), {"+s", ""});
}

ArrowOwner<ArrowArray> arrow_struct_array(std::int64_t rows, std::vector<ArrowOwner<ArrowArray>> columns) {
    ArrowOwner<ArrowArray> array = Exported<ArrowArray>::make(std::move(columns), {""});
    array.buffers[0] = nullptr;  // no row is NULL
    array.length = rows;
    return array;
}

}  // namespace sortie::engine
