#include "executor/hash/row_hash_table.hpp"

#include "types/ordering.hpp"

namespace sortie::engine {
namespace {

// A few groups then seldom collide, and a collision is a mispredicted branch.
constexpr std::size_t kFirstBuckets = 256;
}  // namespace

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
