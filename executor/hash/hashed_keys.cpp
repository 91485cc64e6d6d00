#include "executor/hash/hashed_keys.hpp"

#include <xxhash.h>

#include "types/ordering.hpp"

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
    const Numeric trimmed = trim_scale(value);
    return XXH3_64bits(&trimmed, sizeof trimmed);
}
std::uint64_t hash_of(Type type, std::string_view value) {
    return type.is_array ? hash_array(type.id, value) : XXH3_64bits(value.data(), value.size());
}

}  // namespace

void HashedKeys::assign(Batch& batch, std::span<const std::size_t> positions, std::uint64_t seed) {
    columns_ = batch.columns_at(positions);
    rows_ = batch.size();
    std::fill_n(hashes_.begin(), rows_, fold(seed + 1));
    for (const Vector* column : columns()) {
        with_form(column->type().form(), [&]<class T>(T) {
            const T* values = column->data<T>();
            const bool has_nulls = column->may_have_nulls();
            for (std::size_t row = 0, rows = rows_; row < rows; ++row) {
                const std::uint64_t own =
                    has_nulls && column->is_null(row) ? kGoldenRatio : hash_of(column->type(), values[row]);
                hashes_[row] = fold(fold(hashes_[row] ^ own));
            }
        });
    }
}

}  // namespace sortie::engine
