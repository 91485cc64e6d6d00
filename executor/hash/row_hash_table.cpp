#include "executor/hash/row_hash_table.hpp"

#include <xxhash.h>

#include "types/ordering.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kFirstBuckets =
    256;  // a few groups seldom collide, and a collision is a mispredicted branch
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

void hash_rows(Batch& batch, std::span<const std::size_t> columns, std::uint64_t seed, RowHashes& hashes) {
    std::fill_n(hashes.begin(), batch.size(), fold(seed + 1));
    for (const std::size_t position : columns) {
        const Vector& column = batch.column(position);
        with_form(column.type().form(), [&]<class T>(T) {
            const T* values = column.data<T>();
            const bool has_nulls = column.may_have_nulls();
            for (std::size_t row = 0, rows = batch.size(); row < rows; ++row) {
                const std::uint64_t own =
                    has_nulls && column.is_null(row) ? kGoldenRatio : hash_of(column.type(), values[row]);
                hashes[row] = fold(fold(hashes[row] ^ own));
            }
        });
    }
}

RowHashTable::RowHashTable(const RowPacker& packer, std::vector<std::size_t> key_fields,
                           std::size_t extra_bytes, Context& parent, std::size_t share)
    : packer_(packer),
      key_fields_(std::move(key_fields)),
      extra_bytes_(extra_bytes),
      block_bytes_(std::clamp(share / 16, 4 * kKiB, 4 * kMiB)),
      chunks_(&parent, {2 * kKiB, 4 * kKiB, block_bytes_}),
      entries_(parent),
      buckets_(parent) {
    buckets_.assign(kFirstBuckets, nullptr);
    if (key_fields_.size() != 1) return;
    const Field& key = packer.layout().fields()[key_fields_[0]];
    if (key.type.form() == Form::kInt && key.width >= 4) lone_integer_ = key;
}

RowHashTable::Entry* RowHashTable::insert(Batch& batch, RowIndex row, std::uint64_t hash) {
    if (entries_.size() == buckets_.size()) {
        buckets_.release();
        buckets_.resize(2 * entries_.size());
        relink();
    }
    std::uint32_t size = 0;
    packer_.measure(batch, {&row, 1}, &size);
    Entry*& head = buckets_[hash & (buckets_.size() - 1)];
    auto* entry =
        new (chunks_.allocate(sizeof(Entry) + extra_bytes_ + size, alignof(Entry))) Entry{head, hash};
    std::byte* target = std::fill_n(entry->extra(), extra_bytes_, std::byte{0});
    packer_.pack(batch, {&row, 1}, &size, &target);
    entries_.push_back(entry);
    return head = entry;
}

void RowHashTable::relink() {
    std::ranges::fill(buckets_, nullptr);
    for (std::size_t i = entries_.size(); i-- > 0;) {
        Entry* entry = entries_[i];
        entry->next = std::exchange(buckets_[entry->hash & (buckets_.size() - 1)], entry);
    }
}

void RowHashTable::clear() {
    chunks_.reset();
    entries_.release();
    buckets_.release();
    buckets_.assign(kFirstBuckets, nullptr);
}

std::size_t RowHashTable::bytes_to_grow() const {
    const std::size_t arrays = entries_.bytes() + buckets_.bytes();
    return chunks_.bytes() + std::min(chunks_.bytes(), block_bytes_) +
           (entries_.size() == buckets_.size() ? 5 * arrays / 2 : arrays);
}

bool RowHashTable::has_keys(RowPointer packed, std::span<const Vector* const> keys, std::size_t row) const {
    for (std::size_t key = 0; key < keys.size(); ++key) {
        const Field& field = packer_.layout().fields()[key_fields_[key]];
        if (field.is_null(packed) != keys[key]->is_null(row)) return false;
        if (keys[key]->is_null(row)) continue;
        const bool equal = field.with_reader([&](auto read) {
            return compare_as(field.type, read(packed), keys[key]->data<decltype(read(packed))>()[row]) == 0;
        });
        if (!equal) return false;
    }
    return true;
}

}  // namespace sortie::engine
