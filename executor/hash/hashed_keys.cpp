#include "executor/hash/hashed_keys.hpp"

#include <xxhash.h>

#include "executor/hash/alike_rows.hpp"
#include "memory/prefetch.hpp"
#include "types/equality.hpp"

namespace sortie::engine {
namespace {

constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;  // 2^64 / phi: odd, and its bits look random

// Folding the high half of a product into the low lets every input bit reach every output bit.
std::uint64_t fold(std::uint64_t value) {
    __extension__ const auto product = static_cast<unsigned __int128>(value) * kGoldenRatio;
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
}

std::uint64_t hash_of(Type, std::int64_t value) { return static_cast<std::uint64_t>(value); }
std::uint64_t hash_of(Type, double value) { return order_prefix(value); }
std::uint64_t hash_of(Type, Interval value) { return static_cast<std::uint64_t>(total_microseconds(value)); }

std::uint64_t hash_of(Type, Numeric value) {
    if (value.scale > 0) value = trim_scale(value);
    const auto high = static_cast<std::uint64_t>(value.coefficient >> 64);
    return static_cast<std::uint64_t>(value.coefficient) ^ fold(high << 8 ^ high >> 56 ^ value.scale);
}

[[gnu::always_inline]] inline std::uint64_t hash_of(Type type, std::string_view value) {
    if (has_structure(type)) [[unlikely]]
        return hash_structure(type, value);
    if (value.size() > ShortText::kLongest) return XXH3_64bits(value.data(), value.size());
    const ShortText words(value);
    return fold(words.first ^ kGoldenRatio) + words.second * (2 * value.size() + 1) + value.size();
}

}  // namespace

void HashedKeys::assign(Batch& batch, std::span<const std::size_t> positions, Selection rows,
                        std::uint64_t seed) {
    columns_ = batch.columns_at(positions);
    std::uint64_t* hashes = hashes_.data();
    for (const std::uint64_t start = fold(seed + 1); const RowIndex row : rows) hashes[row] = start;
    AlikeRows alike;
    const auto is_coded = [](const Vector* column) { return column->code_count() > 0; };
    if (std::ranges::none_of(columns(), is_coded) || !alike.find(columns(), rows))
        return mix_in_columns(rows);
    mix_in_columns(alike.firsts());
    for (const RowIndex* first_of = alike.first_of(); const RowIndex row : rows)
        hashes[row] = hashes[first_of[row]];
}

void HashedKeys::mix_in_columns(Selection rows) {
    std::uint64_t* hashes = hashes_.data();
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
    // The processor drops some prefetches. A loop of nothing but loads waits for many of those rows at once.
    for (const RowPointer row : std::span(packed, rows.size())) read_into_cache(row, 1);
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
