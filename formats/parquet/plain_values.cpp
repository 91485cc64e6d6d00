#include "formats/parquet/plain_values.hpp"

#include <endian.h>

#include <array>

#include "formats/parquet/value_decoder.hpp"
#include "types/calendar.hpp"
#include "types/short_copy.hpp"
#include "types/text_form.hpp"

namespace sortie::engine::parquet {
namespace {

constexpr int kDigitsIn32Bits = 9;

using WideDecimal = std::array<std::uint64_t, 2>;
using IntervalParts = std::array<std::uint32_t, 3>;

SchemaElement decimal_leaf(Type type) {
    // PostgreSQL also allows a scale below zero, and one above the precision.
    int scale = std::max<int>(type.scale, 0);
    int precision = std::max(type.precision - std::min<int>(type.scale, 0), scale);
    if (type.precision < 0 || precision > kNumericDigits) {
        precision = kNumericDigits;
        scale = kDefaultScale;
    }
    const Physical physical = precision <= kDigitsIn32Bits ? Physical::kInt32
                              : precision <= kNarrowDigits ? Physical::kInt64
                                                           : Physical::kFixedBytes;
    return {{},
            physical,
            {.kind = Logical::Kind::kDecimal, .precision = precision, .scale = scale},
            sizeof(WideDecimal)};
}

[[noreturn]] void fail_unwritable(const Value& value, Type type, std::string_view target, std::string hint) {
    throw Error(sqlstate::kNumericValueOutOfRange,
                fmt::format("{} does not fit Parquet's {}", to_text(value, type), target), {},
                std::move(hint));
}

void for_each_present(const Vector& column, Selection rows, const auto& visit) {
    for (const bool has_nulls = column.may_have_nulls(); const RowIndex row : rows) {
        if (!has_nulls || !column.is_null(row)) visit(row);
    }
}

/// Appends store(value), as a Stored, for each that is not NULL.
template <class Stored, class Held>
void append_each(const Vector& column, Selection rows, const Held* values, ByteBuffer& out,
                 const auto& store) {
    char* next = out.extend(rows.size() * sizeof(Stored));
    for_each_present(column, rows, [&](RowIndex row) {
        const auto stored = static_cast<Stored>(store(values[row]));
        std::memcpy(std::exchange(next, next + sizeof stored), &stored, sizeof stored);
    });
    out.resize(static_cast<std::size_t>(next - out.data()));
}

std::int64_t unix_date(std::int64_t date) {
    return is_finite_date(date) ? date - kUnixEpochDay : date > 0 ? INT32_MAX : -INT32_MAX;
}

std::int64_t unix_timestamp(std::int64_t time) {
    if (!is_finite_timestamp(time)) return time > 0 ? INT64_MAX : -INT64_MAX;
    if (time >= INT64_MAX + kUnixEpochMicros)
        fail_unwritable(time, TypeId::kTimestamp, "timestamp", "Cast the column to text.");
    return time - kUnixEpochMicros;
}

IntervalParts interval_parts(Interval value) {
    const std::int64_t millis = value.microseconds / 1000;
    if (value.months < 0 || value.days < 0 || value.microseconds % 1000 != 0 ||
        !std::in_range<std::uint32_t>(millis)) {
        fail_unwritable(
            value, TypeId::kInterval, "interval",
            "That holds months, days and up to 1193 hours in whole milliseconds, none of them negative. "
            "Cast the column to text, or write extract(epoch FROM ...).");
    }
    return {static_cast<std::uint32_t>(value.months), static_cast<std::uint32_t>(value.days),
            static_cast<std::uint32_t>(millis)};
}

bool append_decimals(const Vector& column, Selection rows, const SchemaElement& leaf, ByteBuffer& out) {
    const Logical& decimal = leaf.logical;
    const auto append_narrow = [&](const auto* values, const auto& store) {
        if (leaf.physical == Physical::kInt32)
            return append_each<std::int32_t>(column, rows, values, out, store);
        append_each<std::int64_t>(column, rows, values, out, store);
    };
    if (column.is_narrow() && column.scale() == decimal.scale && leaf.physical != Physical::kFixedBytes) {
        append_narrow(column.coefficients(), std::identity());
        return true;
    }
    bool is_exact = true;
    const auto coefficient = [&](Numeric value) -> Int128 {
        if (value.scale == decimal.scale) return value.coefficient;
        const Numeric rounded =
            value.is_finite() && value.scale > decimal.scale ? round(value, decimal.scale) : value;
        const int zeros = decimal.scale - rounded.scale;
        if (!value.is_finite() || zeros > decimal.precision ||
            rounded.magnitude() >= power_of_ten(decimal.precision - zeros)) {
            fail_unwritable(value, TypeId::kNumeric,
                            fmt::format("decimal({},{})", decimal.precision, decimal.scale),
                            "Cast the column to another numeric(p,s), or to double precision.");
        }
        is_exact = is_exact && (value.scale < decimal.scale || compare(rounded, value) == 0);
        return rounded.coefficient * power_of_ten(zeros);
    };
    if (leaf.physical != Physical::kFixedBytes) {
        append_narrow(column.data<Numeric>(), coefficient);
        return is_exact;
    }
    append_each<WideDecimal>(column, rows, column.data<Numeric>(), out, [&](Numeric value) {
        const Int128 bits = coefficient(value);
        return WideDecimal{htobe64(static_cast<std::uint64_t>(bits >> 64)),
                           htobe64(static_cast<std::uint64_t>(bits))};
    });
    return is_exact;
}

void append_bytes(const Vector& column, Selection rows, bool with_lengths, ByteBuffer& out) {
    const std::size_t length_bytes = with_lengths ? sizeof(std::uint32_t) : 0;
    const auto* values = column.data<std::string_view>();
    std::size_t bytes = 0;
    for_each_present(column, rows, [&](RowIndex row) { bytes += length_bytes + values[row].size(); });
    char* next = out.extend(bytes);
    for_each_present(column, rows, [&](RowIndex row) {
        const std::string_view value = values[row];
        const auto length = static_cast<std::uint32_t>(value.size());
        if (with_lengths) std::memcpy(next, &length, sizeof length);
        copy_short(next + length_bytes, value.data(), length);
        next += length_bytes + length;
    });
}

}  // namespace

SchemaElement leaf_for(Type type) {
    using enum Physical;
    using Kind = Logical::Kind;
    constexpr Logical::Unit kUnit = Logical::Unit::kMicros;
    switch (type.id) {
        case TypeId::kBoolean: return {{}, kBoolean};
        case TypeId::kSmallint: return {{}, kInt32, {.kind = Kind::kInteger, .bits = 16}};
        case TypeId::kInteger: return {{}, kInt32};
        case TypeId::kBigint: return {{}, kInt64};
        case TypeId::kReal: return {{}, kFloat};
        case TypeId::kDouble: return {{}, kDouble};
        case TypeId::kNumeric: return decimal_leaf(type);
        case TypeId::kDate: return {{}, kInt32, {Kind::kDate}};
        case TypeId::kTime: return {{}, kInt64, {Kind::kTime, kUnit}};
        case TypeId::kTimestamp:
        case TypeId::kTimestamptz:
            return {{}, kInt64, {Kind::kTimestamp, kUnit, type.id == TypeId::kTimestamptz}};
        case TypeId::kInterval: return {{}, kFixedBytes, {Kind::kInterval}, sizeof(IntervalParts)};
        case TypeId::kUuid: return {{}, kFixedBytes, {Kind::kUuid}, kUuidBytes};
        case TypeId::kBytea: return {{}, kBytes};
        case TypeId::kJson:
        case TypeId::kJsonb: return {{}, kBytes, {Kind::kJson}};
        case TypeId::kUnknown:
        case TypeId::kChar:
        case TypeId::kText: break;
    }
    return {{}, kBytes, {Kind::kString}};
}

std::size_t plain_width(const SchemaElement& leaf) {
    return leaf.physical == Physical::kBoolean ? 1 : width_of(leaf);
}

bool append_plain(const Vector& values, Selection rows, const SchemaElement& leaf, ByteBuffer& out) {
    const auto integers = [&] { return values.data<std::int64_t>(); };
    const std::identity same;
    switch (values.type().id) {
        case TypeId::kBoolean: append_each<bool>(values, rows, integers(), out, same); break;
        case TypeId::kSmallint:
        case TypeId::kInteger: append_each<std::int32_t>(values, rows, integers(), out, same); break;
        case TypeId::kBigint:
        case TypeId::kTime: append_each<std::int64_t>(values, rows, integers(), out, same); break;
        case TypeId::kDate:
            append_each<std::int32_t>(values, rows, integers(), out,
                                      [](std::int64_t date) { return unix_date(date); });
            break;
        case TypeId::kTimestamp:
        case TypeId::kTimestamptz:
            append_each<std::int64_t>(values, rows, integers(), out,
                                      [](std::int64_t time) { return unix_timestamp(time); });
            break;
        case TypeId::kReal: append_each<float>(values, rows, values.data<double>(), out, same); break;
        case TypeId::kDouble: append_each<double>(values, rows, values.data<double>(), out, same); break;
        case TypeId::kInterval:
            append_each<IntervalParts>(values, rows, values.data<Interval>(), out, interval_parts);
            break;
        case TypeId::kNumeric: return append_decimals(values, rows, leaf, out);
        default: append_bytes(values, rows, leaf.physical == Physical::kBytes, out);
    }
    return true;
}

}  // namespace sortie::engine::parquet
