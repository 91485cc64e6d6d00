#pragma once

#include "executor/hash/hashed_keys.hpp"
#include "executor/runtime/row_packer.hpp"
#include "memory/generation_context.hpp"
#include "memory/prefetch.hpp"

namespace sortie::engine {

/// Packed rows, chained by hash. Each has some bytes beside it for the owner's use.
class RowHashTable {
public:
    struct alignas(16) Entry {
        Entry* next;
        std::uint64_t hash;

        std::byte* extra() { return reinterpret_cast<std::byte*>(this + 1); }
    };

    /// `key_fields` are positions in the packer's layout. `share` only tunes the block sizes.
    RowHashTable(const RowPacker& packer, std::vector<std::size_t> key_fields, std::size_t extra_bytes,
                 Context& parent, std::size_t share);

    /// Copies one row in, with its extra bytes zeroed.
    Entry* insert(Batch& batch, RowIndex row, std::uint64_t hash);
    /// Chains entries in the order they were inserted, rather than the latest first.
    void relink();
    void clear();

    /// Starts fetching the chains of a whole batch, so that their cache misses overlap.
    void prefetch(const HashedKeys& keys) const {
        if (chunks_.bytes() < kCachedBytes / 16) return;
        for (const std::uint64_t hash : keys.hashes()) __builtin_prefetch(chain(hash));
    }

    Entry* chain(std::uint64_t hash) const { return buckets_[hash & (buckets_.size() - 1)]; }
    /// The first entry whose keys equal those of the batch's row. NULLs are equal.
    Entry* find(const HashedKeys& keys, std::size_t row) const {
        return find_from(chain(keys.hash(row)), keys, row);
    }
    Entry* find_from(Entry* entry, const HashedKeys& keys, std::size_t row) const {
        while (entry != nullptr &&
               (entry->hash != keys.hash(row) || !matches(row_of(entry), keys.columns(), row)))
            entry = entry->next;
        return entry;
    }

    RowPointer row_of(Entry* entry) const { return entry->extra() + extra_bytes_; }
    std::byte* extra_of(RowPointer row) const { return const_cast<std::byte*>(row) - extra_bytes_; }
    std::span<Entry* const> entries() const { return entries_.span(); }
    /// What the table would hold at its peak if it took one more small row.
    std::size_t bytes_to_grow() const;

private:
    bool matches(RowPointer packed, std::span<const Vector* const> keys, std::size_t row) const {
        if (!lone_integer_ || keys[0]->is_null(row)) return has_keys(packed, keys, row);
        const std::byte* key = packed + lone_integer_->offset;
        const std::int64_t value =
            lone_integer_->width == 8 ? load<std::int64_t>(key) : load<std::int32_t>(key);
        return value == keys[0]->data<std::int64_t>()[row] && !lone_integer_->is_null(packed);
    }
    bool has_keys(RowPointer packed, std::span<const Vector* const> keys, std::size_t row) const;

    const RowPacker& packer_;
    std::vector<std::size_t> key_fields_;
    /// The commonest kind of key, which is compared without a call.
    std::optional<Field> lone_integer_;
    std::size_t extra_bytes_;
    std::size_t block_bytes_;
    GenerationContext chunks_;
    Array<Entry*> entries_;
    Array<Entry*> buckets_;
};

}  // namespace sortie::engine
