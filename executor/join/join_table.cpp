#include "executor/join/join_table.hpp"

#include "executor/hash/tagged_pointer.hpp"
#include "executor/spill/partition_reader.hpp"
#include "memory/prefetch.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kDirectSlotsPerRow = 8;   // more would spread few rows over more memory than the cache
constexpr std::size_t kFreeSlots = 4096;        // so few cost nothing, and make a wrong candidate rarer
constexpr std::size_t kMostKeyBits = 2 * kMiB;  // they stay in cache
constexpr std::size_t kMostBitsPerRow = 16 * kKiB;  // clearing more would be most of the work
constexpr std::size_t kCachedTableBytes = 256 * kKiB;
constexpr std::size_t kLeastBytesPerRow = 2;  // of slots, which it takes even beyond its share

/// Two of the sixteen bits.
std::uint64_t filter_bits_of(std::uint64_t hash) {
    constexpr std::uint64_t kLowest = kPointerMask + 1;
    return kLowest << (hash >> 32 & 15) | kLowest << (hash >> 36 & 15);
}

}  // namespace

JoinTable::JoinTable(const JoinShape& join, JoinRows& right, Context& context, const Workspace& workspace)
    : join_(join),
      rows_(right.rows().totals(right.rows().all()).rows),
      seed_(right.rows().shape().depth),
      has_null_keys_(right.facts().has_null),
      is_large_(right.rows().totals(right.rows().all()).bytes > kCachedTableBytes),
      row_bytes_(right.rows().totals(right.rows().all()).bytes / (rows_ + 1) + 1),
      slots_(context),
      key_bits_(context) {
    assert(!right.rows().is_spilled());
    choose_slots(right.rows(), right.facts());
    workspace.whole_crew()
        .for_rows(slots_.size() / 4)
        .for_slices(slots_.size(),
                    [&](std::size_t begin, std::size_t end) { std::fill(&slots_[begin], &slots_[end], 0); });
    if (rows_ > 0) link_all(right.rows(), context, workspace);
}

void JoinTable::choose_slots(PartitionedRows& rows, KeyFacts facts) {
    const auto fit = [&](std::size_t slots) { return rows.reserve(slots * sizeof(std::uint64_t)); };
    const std::size_t span = static_cast<std::size_t>(facts.highest) - static_cast<std::size_t>(facts.lowest);
    is_direct_ = join_.has_integer_key && facts.lowest <= facts.highest &&
                 span < rows_ * kDirectSlotsPerRow + kFreeSlots && fit(span + 1);
    if (is_direct_) {
        lowest_key_ = facts.lowest;
        return slots_.resize(span + 1);
    }
    if (join_.has_integer_key && facts.lowest <= facts.highest && span < kMostKeyBits &&
        span < rows_ * kMostBitsPerRow && fit(span / 64 + 2)) {
        lowest_key_ = facts.lowest;
        key_bits_.assign(span / 64 + 2, 0);  // the last word stays clear, and stands for every other key
    }
    // Where memory is short, chains get longer.
    std::size_t slots = join_.key_fields.empty()
                            ? 1
                            : std::bit_ceil(std::max(rows_ + rows_ / 2, std::min(8 * rows_, kFreeSlots)));
    while (slots > 1 && slots * sizeof(std::uint64_t) > rows_ * kLeastBytesPerRow && !fit(slots)) slots /= 2;
    slots_.resize(slots);
}

void JoinTable::link_all(const PartitionedRows& rows, Context& context, const Workspace& workspace) {
    PieceCursor cursor(rows, rows.all(), workspace.settings);
    const auto for_each_batch = [&](const auto& visit) {
        PartitionReader reader({}, rows.shape().share, context, workspace);
        reader.read_from(cursor);
        while (Batch* batch = reader.next_of_any_piece()) visit(batch->rows());
    };

    if (rows_ <= kBatchRows && rows.writers().size() == 1) {
        // Linking the last row first leaves a key's rows in the order that they came in, as people expect.
        std::array<RowPointer, kBatchRows> reversed;
        RowPointer* first = reversed.data() + kBatchRows;
        for_each_batch(
            [&](std::span<const RowPointer> some) { std::ranges::reverse_copy(some, first -= some.size()); });
        return link({first, rows_});
    }
    const std::size_t workers = workspace.settings.force_parallel
                                    ? rows.writers().size()
                                    : workspace.whole_crew().for_rows(rows_).threads;
    workspace.workers.run(slots_.size() == 1 ? 1 : workers, [&](std::size_t) {
        for_each_batch([&](std::span<const RowPointer> some) { link(some); });
    });
}

void JoinTable::link(std::span<const RowPointer> rows) {
    std::array<std::uint64_t*, kBatchRows> slots;
    if (is_direct_) {
        join_.key_fields[0].with_reader([&](auto read) {
            if constexpr (std::is_integral_v<decltype(read(nullptr))>) {
                for (std::size_t i = 0; i < rows.size(); ++i) {
                    const bool is_null = join_.key_fields[0].is_null(rows[i]);
                    slots[i] = slots_.data() + (is_null ? 0 : read(rows[i]) - lowest_key_);
                }
            }
        });
    } else {
        for (std::size_t i = 0; i < rows.size(); ++i)
            slots[i] = &slots_[load<std::uint64_t>(rows[i] + join_.link_offset) & (slots_.size() - 1)];
    }
    if (!key_bits_.empty()) note_keys(rows);
    for (std::size_t i = 0; is_large_ && i < rows.size(); ++i) __builtin_prefetch(slots[i], 1);

    const auto cannot_match = [&](RowPointer row) {
        for (std::size_t key = 0; key < join_.key_fields.size(); ++key) {
            if (join_.key_fields[key].is_null(row) && !join_.join.keys[key].nulls_match) return true;
        }
        return false;
    };
    std::uint64_t any_next = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (has_null_keys_ && cannot_match(rows[i])) continue;
        std::byte* link = const_cast<std::byte*>(rows[i]) + join_.link_offset;
        const std::uint64_t bits = is_direct_ ? 0 : filter_bits_of(load<std::uint64_t>(link));
        const std::atomic_ref slot(*slots[i]);
        std::uint64_t head = slot.load(std::memory_order_relaxed);
        while (!slot.compare_exchange_weak(head, tagged(rows[i], (head & ~kPointerMask) | bits),
                                           std::memory_order_relaxed)) {
        }
        store(link, pointer_in(head));
        any_next |= head;
    }
    if (any_next != 0) has_long_chains_.store(true, std::memory_order_relaxed);
}

void JoinTable::note_keys(std::span<const RowPointer> rows) {
    const Field& key = join_.key_fields[0];
    key.with_reader([&](auto read) {
        if constexpr (std::is_integral_v<decltype(read(nullptr))>) {
            for (const RowPointer row : rows) {
                if (key.is_null(row)) continue;
                const auto bit = static_cast<std::size_t>(read(row) - lowest_key_);
                std::atomic_ref(key_bits_[bit / 64])
                    .fetch_or(std::uint64_t{1} << bit % 64, std::memory_order_relaxed);
            }
        }
    });
}

Selection JoinTable::rows_with_noted_key(const Vector& keys, Selection rows, RowIndex* out) const {
    const auto* values = keys.data<std::int64_t>();
    const std::uint64_t* words = key_bits_.data();
    const std::size_t last_word = key_bits_.size() - 1;
    RowIndex* kept = out;
    for (const auto lowest = static_cast<std::size_t>(lowest_key_); const RowIndex row : rows) {
        const std::size_t bit = static_cast<std::size_t>(values[row]) - lowest;
        *kept = row;
        kept += words[std::min(bit / 64, last_word)] >> bit % 64 & 1;
    }
    return {out, kept};
}

std::size_t JoinTable::find_chains(Batch& left, RowIndex* rows, RowPointer* chains) const {
    const Columns keys = left.columns_at(join_.left_keys);
    Selection wanted = join_.rows_that_can_match(keys, left.size(), rows);
    if (!key_bits_.empty()) wanted = rows_with_noted_key(*keys[0], wanted, rows);
    const std::span<const std::uint64_t> slots = slots_.span();
    std::size_t count = 0;
    if (is_direct_) {
        const auto* values = keys[0]->data<std::int64_t>();
        const auto lowest = static_cast<std::size_t>(lowest_key_);
        for (const RowIndex row : wanted) {
            const std::size_t place = static_cast<std::size_t>(values[row]) - lowest;
            const std::uint64_t slot = place < slots.size() ? slots[place] : 0;
            rows[count] = row;
            chains[count] = pointer_in(slot);
            count += slot != 0;
        }
    } else {
        HashedKeys hashed;
        hashed.assign(left, join_.left_keys, wanted, seed_);
        const std::uint64_t* hashes = hashed.hashes();
        const std::size_t mask = slots.size() - 1;
        if (is_large_) {
            for (const RowIndex row : wanted) prefetch(&slots[hashes[row] & mask]);
        }
        for (const RowIndex row : wanted) {
            const std::uint64_t slot = slots[hashes[row] & mask];
            rows[count] = row;
            chains[count] = pointer_in(slot);
            count += (filter_bits_of(hashes[row]) & ~slot) == 0;
        }
    }
    for (std::size_t i = 0; is_large_ && i < count; ++i) prefetch(chains[i], row_bytes_);
    return count;
}

}  // namespace sortie::engine
