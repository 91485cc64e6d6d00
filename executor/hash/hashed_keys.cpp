#include "executor/hash/hashed_keys.hpp"

#include <xxhash.h>

#include "types/ordering.hpp"

namespace sortie::engine {
namespace {

constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;  // 2^64 / phi: odd, and its bits look random
constexpr std::size_t kShortText = 16;                      // two words hold it

// Folding the high half of a product into the low lets every input bit reach every output bit.
std::uint64_t fold(std::uint64_t value) {
    __extension__ const auto product = static_cast<unsigned __int128>(value) * kGoldenRatio;
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
}

/// Two words that, with its length, tell a short text from every other. They may overlap.
[[gnu::always_inline]] inline std::pair<std::uint64_t, std::uint64_t> words_of(std::string_view text) {
    const auto* bytes = reinterpret_cast<const std::byte*>(text.data());
    const std::size_t size = text.size();
    if (size >= 8) return {load<std::uint64_t>(bytes), load<std::uint64_t>(bytes + size - 8)};
    if (size >= 4) return {load<std::uint32_t>(bytes), load<std::uint32_t>(bytes + size - 4)};
    if (size == 0) return {0, 0};
    return {load<std::uint8_t>(bytes),
            load<std::uint8_t>(bytes + size / 2) << 8 | load<std::uint8_t>(bytes + size - 1)};
}

std::uint64_t hash_of(Type, std::int64_t value) { return static_cast<std::uint64_t>(value); }
std::uint64_t hash_of(Type, double value) { return order_prefix(value); }
std::uint64_t hash_of(Type, Interval value) { return static_cast<std::uint64_t>(total_microseconds(value)); }

std::uint64_t hash_of(Type, Numeric value) {
    if (value.scale > 0) value = trim_scale(value);
    const auto high = static_cast<std::uint64_t>(value.coefficient >> 64);
    return static_cast<std::uint64_t>(value.coefficient) ^ fold(high << 8 ^ high >> 56 ^ value.scale);
}

std::uint64_t hash_of(Type type, std::string_view value) {
    if (type.is_array) [[unlikely]]
        return hash_array(type.id, value);
    if (value.size() > kShortText) return XXH3_64bits(value.data(), value.size());
    const auto [first, last] = words_of(value);
    return fold(first) + fold(~last) * (2 * value.size() + 1);
}

template <class T>
bool are_equal(Type type, T a, T b) {
    if constexpr (std::is_integral_v<T>) {
        return a == b;
    } else if constexpr (std::is_same_v<T, std::string_view>) {
        if (type.is_array) [[unlikely]]
            return compare_as(type, a, b) == 0;
        return a.size() == b.size() && (a.size() > kShortText ? a == b : words_of(a) == words_of(b));
    } else if constexpr (std::is_same_v<T, Numeric>) {
        return a.scale == b.scale ? a.coefficient == b.coefficient : compare(a, b) == 0;
    } else {
        return compare(a, b) == 0;
    }
}

}  // namespace

void HashedKeys::assign(Batch& batch, std::span<const std::size_t> positions, Selection rows,
                        std::uint64_t seed) {
    columns_ = batch.columns_at(positions);
    std::uint64_t* hashes = hashes_.data();
    std::fill_n(hashes, batch.size(), fold(seed + 1));
    for (const Vector* column : columns()) {
        with_form(column->type().form(), [&]<class T>(T) {
            const T* values = column->data<T>();
            const Type type = column->type();
            const bool has_nulls = column->may_have_nulls();
            for (const RowIndex row : rows) {
                const std::uint64_t own =
                    has_nulls && column->is_null(row) ? kGoldenRatio : hash_of(type, values[row]);
                hashes[row] = fold(fold(hashes[row] ^ own));
            }
        });
    }
}

bool compare_keys(std::span<const Vector* const> keys, std::span<const Field> fields, Selection rows,
                  const RowPointer* packed, bool* differs) {
    std::fill_n(differs, rows.size(), false);
    for (std::size_t key = 0; key < keys.size(); ++key) {
        const Vector& column = *keys[key];
        const Field field = fields[key];
        field.with_reader([&](auto read) {
            const auto* values = column.data<decltype(read(nullptr))>();
            const bool has_nulls = column.may_have_nulls();
            for (std::size_t i = 0; i < rows.size(); ++i) {
                const bool is_null = field.is_null(packed[i]);
                differs[i] |= has_nulls && column.is_null(rows[i])
                                  ? !is_null
                                  : is_null || !are_equal(field.type, read(packed[i]), values[rows[i]]);
            }
        });
    }
    return std::memchr(differs, true, rows.size()) != nullptr;
}

}  // namespace sortie::engine
