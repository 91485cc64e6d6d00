#include "storage/btree/index_key.hpp"

#include "types/array_value.hpp"
#include "types/failure.hpp"
#include "types/json_order.hpp"

namespace sortie::engine {
namespace {

void append_big_endian(std::string& out, std::uint64_t value, std::size_t bytes) {
    const auto swapped = std::bit_cast<std::array<char, sizeof value>>(__builtin_bswap64(value));
    out.append(swapped.data() + sizeof value - bytes, bytes);
}

void append_wide(std::string& out, Int128 value) {
    append_big_endian(out, order_prefix(static_cast<std::int64_t>(value >> 64)), 8);
    append_big_endian(out, static_cast<std::uint64_t>(value), 8);
}

void invert_from(std::string& out, std::size_t start) {
    for (char& byte : std::span(out).subspan(start)) byte = static_cast<char>(~byte);
}

// A byte that says how many follow. Every integer type is alike, so any can be sought in any other.
void append_ordered(std::string& out, Type, std::int64_t value) {
    const auto bits = static_cast<std::uint64_t>(value);
    const auto bytes = static_cast<std::size_t>(64 - std::countl_zero(value < 0 ? ~bits : bits) + 7) / 8;
    out += static_cast<char>(value < 0 ? 0x7F - bytes : 0x80 + bytes);
    append_big_endian(out, bits, bytes);
}

void append_ordered(std::string& out, Type, double value) { append_big_endian(out, order_prefix(value), 8); }

void append_ordered(std::string& out, Type, Interval value) { append_wide(out, total_microseconds(value)); }

// A class from -Infinity to NaN; then for the others but zero, the exponent and all 38 digits.
void append_ordered(std::string& out, Type, Numeric value) {
    constexpr int kZeroClass = 2;
    constexpr int kNaNClass = 5;
    constexpr int kExponentBias = 512;
    out += static_cast<char>(value.is_nan() ? kNaNClass
                                            : kZeroClass + value.sign() * (value.is_finite() ? 1 : 2));
    if (!value.is_finite() || value.sign() == 0) return;
    const int digits = count_digits(value);
    const std::size_t start = out.size();
    const int exponent = kExponentBias + digits - value.scale;
    append_big_endian(out, static_cast<std::uint64_t>(exponent), 2);
    append_wide(out, value.magnitude() * power_of_ten(kNumericDigits - digits));
    if (value.sign() < 0) invert_from(out, start);
}

// Whatever passes the longest entry is left out: that far in, it can equal no stored key.
void append_ordered(std::string& out, Type type, std::string_view value) {
    if (type.is_array) {
        for (ArrayReader reader(type.id, value); out.size() <= kMaxIndexEntryBytes && reader.next();) {
            out += reader.is_null() ? '\2' : kValueMarker;
            if (reader.is_null()) continue;
            with_form(element_of(type).form(),
                      [&]<class T>(T) { append_ordered(out, element_of(type), reader.get<T>()); });
        }
        out += '\0';
        return;
    }
    if (type.id == TypeId::kJsonb) return append_jsonb_key(out, value, kMaxIndexEntryBytes);
    // A zero byte becomes 00 FF, and 00 00 is the end.
    value = value.substr(0, kMaxIndexEntryBytes);
    for (std::size_t zero = 0; (zero = value.find('\0')) != std::string_view::npos;
         value.remove_prefix(zero + 1)) {
        out.append(value.substr(0, zero + 1)) += '\xFF';
    }
    out.append(value).append(2, '\0');
}

template <class T>
void append_directed(std::string& out, Type type, Direction direction, T value) {
    out += kValueMarker;
    const std::size_t start = out.size();
    append_ordered(out, type, value);
    if (direction.descending) invert_from(out, start);
}

template <class FieldOfKey>
bool build_entry(std::string& out, FieldOfKey field_of_key, const Index& index, RowPointer row, RowId id) {
    out.clear();
    bool has_null = false;
    for (std::size_t i = 0; i < index.keys.size(); ++i) {
        const Field& field = field_of_key(i);
        const Direction direction = index.keys[i].direction;
        if (field.is_null(row)) {
            out += null_marker(direction);
            has_null = true;
        } else {
            field.with_reader([&](auto read) { append_directed(out, field.type, direction, read(row)); });
        }
    }
    append_row_id(out, id);
    if (out.size() > kMaxIndexEntryBytes) {
        fail(sqlstate::kProgramLimitExceeded,
             "index row size exceeds the maximum of {} bytes for index \"{}\"", kMaxIndexEntryBytes,
             index.name);
    }
    return has_null && !index.nulls_are_equal;
}

}  // namespace

void append_row_id(std::string& out, RowId id) {
    append_big_endian(out, static_cast<std::uint64_t>(id), kRowIdBytes);
}

void append_key(std::string& out, Type type, Direction direction, const Value& value) {
    with_form(type.form(), [&]<class T>(T) { append_directed(out, type, direction, value_as<T>(value)); });
}

bool make_index_entry(std::string& out, const Table& table, const Index& index, RowPointer row, RowId id) {
    const auto field_of_key = [&](std::size_t i) -> const Field& {
        return table.layout.fields()[index.keys[i].column];
    };
    return build_entry(out, field_of_key, index, row, id);
}

bool make_index_entry(std::string& out, std::span<const Field> fields, const Index& index, RowPointer row,
                      RowId id) {
    return build_entry(
        out, [&](std::size_t i) -> const Field& { return fields[i]; }, index, row, id);
}

}  // namespace sortie::engine
