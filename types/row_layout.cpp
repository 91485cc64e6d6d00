#include "types/row_layout.hpp"

#include "types/failure.hpp"
#include "types/short_copy.hpp"

namespace sortie::engine {
namespace {

template <class Stored, class Held>
void encode_fixed(const Vector& column, Selection rows, std::byte* const* targets, std::uint32_t offset) {
    const Held* values = column.data<Held>();
    if (!column.may_have_nulls()) {
        for (const RowIndex row : rows) store(*targets++ + offset, static_cast<Stored>(values[row]));
        return;
    }
    for (const RowIndex row : rows) {
        store(*targets++ + offset, column.is_null(row) ? Stored{} : static_cast<Stored>(values[row]));
    }
}

void encode_narrow(const Vector& column, Selection rows, std::byte* const* targets, std::uint32_t offset) {
    const std::int64_t* coefficients = column.coefficients();
    for (const std::uint8_t scale = column.scale(); const RowIndex row : rows)
        store(*targets++ + offset, column.is_null(row) ? Numeric{} : Numeric{coefficients[row], scale});
}

/// False if the values do not all fit 64 bits at one scale.
bool decode_narrow(Field field, std::span<const RowPointer> rows, Vector& out) {
    const auto present = std::ranges::find_if(rows, [&](RowPointer row) { return !field.is_null(row); });
    if (present == rows.end()) return false;
    const auto first = load<Numeric>(*present + field.offset);
    if (!first.is_narrow()) return false;

    std::int64_t* coefficients = out.make_narrow(first.scale);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const std::byte* value = rows[i] + field.offset;
        const std::int64_t low = coefficients[i] = load<std::int64_t>(value);
        const bool fits = load<std::int64_t>(value + sizeof low) == low >> 63 &&
                          load<std::uint8_t>(value + sizeof(Int128)) == first.scale;
        // A NULL is stored as a zero of no scale.
        if (fits && low != 0) [[likely]]
            continue;
        if (field.is_null(rows[i])) {
            out.set_null(i);
        } else if (!fits) {
            return false;
        }
    }
    return true;
}

/// A coefficient of 32 or 64 bits, and a scale.
std::uint32_t short_width(Type type) {
    if (type.form() != Form::kNumeric || type.precision < 0) return stored_width(type);
    const int digits = type.precision - std::min<int>(type.scale, 0);
    if (digits <= std::numeric_limits<std::int32_t>::digits10) return sizeof(std::int32_t) + 1;
    return digits <= std::numeric_limits<std::int64_t>::digits10 ? sizeof(std::int64_t) + 1 : sizeof(Numeric);
}

template <class Stored>
void encode_short(const Vector& column, Selection rows, std::byte* const* targets, std::uint32_t offset) {
    bool fits = true;
    const auto put = [&](auto coefficient, std::uint8_t scale) {
        std::byte* target = *targets++ + offset;
        fits &= coefficient == static_cast<Stored>(coefficient);
        store(target, static_cast<Stored>(coefficient));
        store(target + sizeof(Stored), scale);
    };
    if (column.is_narrow()) {
        const std::int64_t* coefficients = column.coefficients();
        const bool has_nulls = column.may_have_nulls();
        for (const std::uint8_t scale = column.scale(); const RowIndex row : rows)
            put(has_nulls && column.is_null(row) ? 0 : coefficients[row], scale);
    } else {
        for (const Numeric* values = column.data<Numeric>(); const RowIndex row : rows) {
            const Numeric value = column.is_null(row) ? Numeric{} : values[row];
            put(value.coefficient, value.scale);
        }
    }
    // Only another program's data can belie its type.
    if (!fits) fail(sqlstate::kNumericValueOutOfRange, "numeric field overflow");
}

template <class Stored>
void decode_short(Field field, std::span<const RowPointer> rows, Vector& out) {
    const auto scale_of = [=](RowPointer row) {
        return load<std::uint8_t>(row + field.offset + sizeof(Stored));
    };
    const auto scale = static_cast<std::uint8_t>(std::clamp<int>(field.type.scale, 0, kNumericDigits));
    std::int64_t* coefficients = out.make_narrow(scale);
    bool is_narrow = true;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        coefficients[i] = load<Stored>(rows[i] + field.offset);
        if (field.is_null(rows[i])) {
            out.set_null(i);
        } else {
            is_narrow &= scale_of(rows[i]) == scale;
        }
    }
    if (is_narrow) return;
    out.give_up_narrow();
    for (Numeric* values = out.data<Numeric>(); const RowPointer row : rows)
        *values++ = {load<Stored>(row + field.offset), scale_of(row)};
}

void encode_bytes(const Vector& column, Selection rows, std::byte* const* targets, Field field) {
    const auto* values = column.data<std::string_view>();
    for (const RowIndex row : rows) {
        std::byte* target = *targets++;
        const std::uint32_t start = field.first_start != 0
                                        ? field.first_start
                                        : load<std::uint32_t>(target + field.offset - field.width);
        const std::size_t size = column.is_null(row) ? 0 : values[row].size();
        copy_short(target + start, values[row].data(), size);
        store(target + field.offset, static_cast<std::uint32_t>(start + size));
    }
}

void encode_field(const Vector& column, Selection rows, std::byte* const* targets, const Field& field) {
    const std::uint32_t at = field.offset;
    switch (field.type.form()) {
        case Form::kInt:
            if (field.width == 8) return encode_fixed<std::int64_t, std::int64_t>(column, rows, targets, at);
            if (field.width == 4) return encode_fixed<std::int32_t, std::int64_t>(column, rows, targets, at);
            if (field.width == 2) return encode_fixed<std::int16_t, std::int64_t>(column, rows, targets, at);
            return encode_fixed<std::int8_t, std::int64_t>(column, rows, targets, at);
        case Form::kFloat:
            if (field.width == 8) return encode_fixed<double, double>(column, rows, targets, at);
            return encode_fixed<float, double>(column, rows, targets, at);
        case Form::kNumeric:
            if (field.width == 5) return encode_short<std::int32_t>(column, rows, targets, at);
            if (field.width == 9) return encode_short<std::int64_t>(column, rows, targets, at);
            if (column.is_narrow()) return encode_narrow(column, rows, targets, at);
            return encode_fixed<Numeric, Numeric>(column, rows, targets, at);
        case Form::kInterval: return encode_fixed<Interval, Interval>(column, rows, targets, at);
        case Form::kBytes: return encode_bytes(column, rows, targets, field);
    }
}

}  // namespace

void Field::decode(std::span<const RowPointer> rows, Vector& out) const {
    out.reset(rows.size());
    if (is_short_numeric())
        return (width == 5 ? decode_short<std::int32_t> : decode_short<std::int64_t>)(*this, rows, out);
    if (type.form() == Form::kNumeric && decode_narrow(*this, rows, out)) return;
    out.give_up_narrow();
    // NULL bits are only collected here, so that a column without NULLs costs no branch.
    std::byte null_bits{};
    with_reader([&](auto read) {
        auto* values = out.data<decltype(read(nullptr))>();
        std::byte bits{};
        for (const std::uint32_t null_byte = index / 8; const RowPointer row : rows) {
            *values++ = read(row);
            bits |= row[null_byte];
        }
        null_bits = bits;
    });
    if ((std::to_integer<unsigned>(null_bits) >> (index % 8) & 1) == 0) return;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (is_null(rows[i])) out.set_null(i);
    }
}

static_assert(stored_width(TypeId::kNumeric) == sizeof(Numeric));
static_assert(stored_width(TypeId::kInterval) == sizeof(Interval));

RowLayout::RowLayout(std::span<const Type> types, std::span<const std::size_t> may_be_short)
    : fields_(types.size()),
      null_bytes_(static_cast<std::uint32_t>(std::max<std::size_t>((types.size() + 7) / 8, 1))),
      fixed_bytes_(null_bytes_) {
    Field* first_bytes = nullptr;
    for (const bool bytes_turn : {false, true}) {
        for (std::uint32_t i = 0; i < types.size(); ++i) {
            if ((types[i].form() == Form::kBytes) != bytes_turn) continue;
            const bool is_short = std::ranges::binary_search(may_be_short, i);
            fields_[i] = {types[i], i, fixed_bytes_,
                          is_short ? short_width(types[i]) : stored_width(types[i])};
            fixed_bytes_ += fields_[i].width;
            if (!bytes_turn) continue;
            size_offset_ = fields_[i].offset;
            if (first_bytes == nullptr) first_bytes = &fields_[i];
        }
    }
    if (first_bytes != nullptr) first_bytes->first_start = fixed_bytes_;
}

void RowLayout::measure(std::span<const Vector* const> columns, Selection rows, std::uint32_t* sizes) const {
    std::fill_n(sizes, rows.size(), fixed_bytes_);
    for (const Field& field : fields_) {
        if (field.type.form() != Form::kBytes) continue;
        const Vector& column = *columns[field.index];
        const auto* values = column.data<std::string_view>();
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const std::size_t size = sizes[i] + (column.is_null(rows[i]) ? 0 : values[rows[i]].size());
            if (size > kMaxRowBytes)
                fail(sqlstate::kProgramLimitExceeded, "a row is larger than the limit of 1 GB");
            sizes[i] = static_cast<std::uint32_t>(size);
        }
    }
}

void RowLayout::encode(std::span<const Vector* const> columns, Selection rows,
                       std::byte* const* targets) const {
    for (std::uint32_t at = 0; at < null_bytes_; ++at) {
        for (std::size_t i = 0; i < rows.size(); ++i) targets[i][at] = std::byte{0};
    }
    for (const Field& field : fields_) {
        const Vector& column = *columns[field.index];
        encode_field(column, rows, targets, field);
        if (!column.may_have_nulls()) continue;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            targets[i][field.index / 8] |=
                static_cast<std::byte>(column.is_null(rows[i]) << (field.index % 8));
        }
    }
}

}  // namespace sortie::engine
