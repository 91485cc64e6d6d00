#include "executor/hash/group_table.hpp"

#include <bit>

#include "executor/hash/alike_rows.hpp"
#include "executor/hash/tagged_pointer.hpp"
#include "memory/prefetch.hpp"
#include "types/equality.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kFirstSlots = 64;
constexpr std::size_t kSlotsPerGroup = 2;  // at least; a fuller table has long lines
// A few groups can afford more, and then seldom collide. A collision is a mispredicted branch.
constexpr std::size_t kSparseSlots = 4096;
constexpr std::size_t kSlotsPerSparseGroup = 16;
constexpr std::size_t kCachedSlots = 16 * 1024;

std::uint64_t tag_of(std::uint64_t hash) { return hash >> 24 << kPointerBits; }

std::size_t slots_for(std::size_t groups, std::size_t more) {
    return std::bit_ceil(std::max({kFirstSlots, std::min(groups * kSlotsPerSparseGroup, kSparseSlots),
                                   (groups + more) * kSlotsPerGroup}));
}

}  // namespace

GroupTable::GroupTable(std::span<const Type> types, std::vector<std::size_t> key_columns,
                       std::size_t own_bytes, Context& parent, std::size_t share)
    : key_columns_(std::move(key_columns)),
      packer_(types, key_columns_),
      own_bytes_(own_bytes),
      block_bytes_(std::clamp(share / 16, 4 * kKiB, 4 * kMiB)),
      chunks_(&parent, {std::min(block_bytes_, 2 * kKiB), 4 * kKiB, block_bytes_}),
      groups_(parent),
      slots_(parent),
      has_integer_key_(key_columns_.size() == 1 && packer_.types()[0].form() == Form::kInt),
      direct_(packer_.types(), parent, share) {}

std::span<const GroupTable::Group> GroupTable::find_or_add(Batch& batch, Selection rows, Group* found) {
    const std::size_t before = groups_.size();
    look_up(batch, rows, found, true);
    return groups().subspan(before);
}

void GroupTable::look_up(Batch& batch, Selection rows, Group* found, bool may_add) {
    const Columns keys = batch.columns_at(key_columns_);
    if (AlikeRows alike; !has_integer_key_ && alike.find(keys, rows)) {
        probe(batch, alike.firsts(), found, may_add);
        for (const RowIndex* first_of = alike.first_of(); const RowIndex row : rows)
            found[row] = found[first_of[row]];
        return;
    }
    direct_.find(keys, rows, found, [&](Selection missed) { probe(batch, missed, found, may_add); });
    if (direct_.size() <= kCachedSlots) return;
    for (const RowIndex row : rows) {
        if (found[row] != nullptr) prefetch(found[row], own_bytes_ + 1);
    }
}

void GroupTable::probe(Batch& batch, Selection rows, Group* found, bool may_add) {
    make_room(may_add ? rows.size() : 0);
    HashedKeys keys;
    keys.assign(batch, key_columns_, rows, seed_);
    const std::uint64_t* hashes = keys.hashes();
    std::uint64_t* slots = slots_.data();
    const std::size_t mask = slots_.size() - 1;
    const bool is_large = slots_.size() > kCachedSlots;
    const std::size_t group_bytes = own_bytes_ + sizeof(std::uint64_t) + key_layout().fixed_bytes() +
                                    (key_layout().is_fixed() ? 0 : ShortText::kLongest);
    if (is_large) {
        for (const RowIndex row : rows) prefetch(&slots[hashes[row] & mask]);
    }

    std::array<std::size_t, kBatchRows> places;  // by row
    for (const RowIndex row : rows) places[row] = hashes[row] & mask;
    std::array<RowIndex, kBatchRows> unsure;
    std::array<RowPointer, kBatchRows> their_keys;
    while (!rows.empty()) {
        std::array<RowIndex, kBatchRows> homeless;
        std::size_t homeless_count = 0;
        std::size_t unsure_count = 0;
        // Each row goes on to the first slot that is empty or has its tag.
        const auto seek = [&](RowIndex row) {
            const std::uint64_t tag = tag_of(hashes[row]);
            std::size_t place = places[row];
            while (slots[place] != 0 && (slots[place] ^ tag) >> kPointerBits != 0) place = (place + 1) & mask;
            places[row] = place;
            found[row] = pointer_in(slots[place]);
            if (found[row] == nullptr) return false;
            if (is_large) prefetch(found[row], group_bytes);
            their_keys[unsure_count] = keys_of(found[row]);
            unsure[unsure_count++] = row;
            return true;
        };
        for (const RowIndex row : rows) {
            if (!seek(row)) homeless[homeless_count++] = row;
        }

        if (may_add && homeless_count > 0) {
            RowSizes sizes;
            std::array<std::byte*, kBatchRows> targets;
            packer_.measure(batch, {homeless.data(), homeless_count}, sizes.data());
            std::size_t added = 0;
            for (std::size_t i = 0; i < homeless_count; ++i) {
                const RowIndex row = homeless[i];
                // An earlier row of this batch may have taken the slot, perhaps for the same group.
                if (slots[places[row]] != 0 && seek(row)) continue;
                found[row] = chunks_.allocate_bytes((own_bytes_ + sizeof(std::uint64_t) + sizes[i] + 7) &
                                                    ~std::size_t{7});
                groups_.push_back(found[row]);
                store(found[row] + own_bytes_, hashes[row]);
                slots[places[row]] = tagged(found[row], tag_of(hashes[row]));
                targets[added] = found[row] + own_bytes_ + sizeof(std::uint64_t);
                sizes[added] = sizes[i];
                homeless[added++] = row;
            }
            packer_.pack(batch, {homeless.data(), added}, sizes.data(), targets.data());
        }

        std::array<bool, kBatchRows> differs;
        if (!compare_keys(keys.columns(), key_layout().fields(), {unsure.data(), unsure_count},
                          their_keys.data(), differs.data()))
            return;
        std::size_t left = 0;
        for (std::size_t i = 0; i < unsure_count; ++i) {
            if (!differs[i]) continue;
            places[unsure[i]] = (places[unsure[i]] + 1) & mask;
            unsure[left++] = unsure[i];
        }
        rows = {unsure.data(), left};
    }
}

void GroupTable::make_room(std::size_t groups) {
    const std::size_t wanted = slots_for(groups_.size(), groups);
    if (wanted <= slots_.size()) return;
    if (wanted > slots_.capacity()) slots_.release();
    slots_.assign(wanted, 0);

    constexpr std::size_t kGroupsAhead = 16;
    const std::size_t mask = wanted - 1;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
        if (i + kGroupsAhead < groups_.size()) prefetch(&slots_[hash_of(groups_[i + kGroupsAhead]) & mask]);
        const std::uint64_t hash = hash_of(groups_[i]);
        std::size_t place = hash & mask;
        while (slots_[place] != 0) place = (place + 1) & mask;
        slots_[place] = tagged(groups_[i], tag_of(hash));
    }
}

void GroupTable::clear(std::uint64_t seed) {
    seed_ = seed;
    chunks_.reset();
    direct_.clear();
    // The next groups are likely to be as many, and small arrays are not worth giving back.
    const bool keeps_arrays = slots_.bytes() <= block_bytes_;
    if (keeps_arrays) std::ranges::fill(slots_, 0);
    groups_.clear();
    if (keeps_arrays) return;
    groups_.release();
    slots_.release();
}

std::size_t GroupTable::bytes_to_add(std::size_t groups) const {
    const std::size_t all = groups_.size() + groups;
    return chunks_.bytes() + std::min(chunks_.bytes(), block_bytes_) + direct_.bytes() +
           (all > groups_.capacity() ? 3 : 1) * groups_.bytes() +
           std::max(slots_.bytes(), slots_for(groups_.size(), groups) * sizeof(std::uint64_t));
}

}  // namespace sortie::engine
