// Stands before a sort of which only each group's first few rows will be used, as for DISTINCT ON or
// rank() <= 3, and drops most of the others.
//
// For each group it keeps a word's worth of the best keys so far. A row that is behind all of them
// cannot be among the first. Any other row passes, so the answer never depends on this operator: when
// its memory is full, it lets new groups through unseen.

#include <endian.h>

#include "executor/hash/row_hash_table.hpp"
#include "executor/nodes/operators.hpp"
#include "executor/sort/sort_lane.hpp"
#include "memory/allowance.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kGroupTablePartOfShare = 8;

/// Never larger for a value that comes earlier.
template <class T>
Word leading_word(T value) {
    if constexpr (std::is_same_v<T, std::string_view>) {
        std::array<char, sizeof(Word)> bytes{};
        value.copy(bytes.data(), bytes.size());
        return be64toh(std::bit_cast<Word>(bytes));
    } else {
        return order_prefix(value);
    }
}

/// The merit that a row must reach, for the latest groups of a key that is one integer. Looking here is
/// far cheaper than hashing the key and finding it in the table.
class RecentBars {
public:
    void set(std::int64_t key, Word bar) { slots_[slot_of(key)] = {key, bar}; }

    /// Writes the rows that are not known to fall short to `out`.
    Selection not_below(const Vector& keys, std::span<const Word> merits, RowIndex* out) const {
        const auto* values = keys.data<std::int64_t>();
        RowIndex* next = out;
        for (std::size_t row = 0; row < merits.size(); ++row) {
            const Slot slot = slots_[slot_of(values[row])];
            if (slot.key != values[row] || merits[row] >= slot.bar) *next++ = static_cast<RowIndex>(row);
        }
        return {out, next};
    }

private:
    static constexpr std::size_t kSlots = 1024;  // they stay in the first cache

    struct Slot {
        std::int64_t key = 0;
        Word bar = 0;
    };

    static std::size_t slot_of(std::int64_t key) { return static_cast<std::size_t>(key) % kSlots; }

    std::array<Slot, kSlots> slots_;
};

class GroupLimitOperator final : public Operator {
public:
    GroupLimitOperator(GroupLimit limit, const SortTask& task, OperatorPtr input, Runtime& runtime)
        : input_(std::move(input)),
          rows_wanted_(limit.rows),
          key_(task.keys[limit.keys]),
          group_columns_(task.leading_columns(limit.keys)),
          packer_(task.input, group_columns_),
          allowance_(runtime.context.budget(), task.share / task.lanes / kGroupTablePartOfShare),
          table_(packer_, first_positions(limit.keys), limit.rows * sizeof(Word), runtime.context,
                 allowance_.cap()),
          output_(task.input, runtime.context) {}

    Batch* next() override {
        return next_chosen([&] { return input_->next(); }, [&](Batch& batch) { return contenders(batch); },
                           output_);
    }

private:
    Selection contenders(Batch& batch) {
        std::array<Word, kBatchRows> merits;
        rate(batch.column(key_.column), batch.size(), merits);
        Selection rows = all_rows(batch.size());
        const Vector* lone_key = lone_integer_key(batch);
        if (lone_key != nullptr)
            rows = recent_.not_below(*lone_key, {merits.data(), batch.size()}, kept_.data());
        if (rows.empty()) return rows;

        HashedKeys keys;
        keys.assign(batch, group_columns_);
        table_.prefetch(keys);
        RowIndex* next = kept_.data();
        for (const RowIndex row : rows) {
            RowHashTable::Entry* entry = table_.find(keys, row);
            if (entry == nullptr && allowance_.covers(table_.bytes_to_grow()))
                entry = table_.insert(batch, row, keys.hash(row));
            if (entry != nullptr) {
                // A heap with the lowest merit on top. A new entry's zeros turn nobody away.
                const std::span best(reinterpret_cast<Word*>(entry->extra()), rows_wanted_);
                if (lone_key != nullptr) recent_.set(lone_key->data<std::int64_t>()[row], best.front());
                if (merits[row] < best.front()) continue;
                std::ranges::pop_heap(best, std::greater());
                best.back() = merits[row];
                std::ranges::push_heap(best, std::greater());
            }
            *next++ = row;
        }
        return {kept_.data(), next};
    }

    /// Null unless the groups are by one column of integers, with no NULL in this batch.
    const Vector* lone_integer_key(Batch& batch) const {
        if (group_columns_.size() != 1) return nullptr;
        const Vector& key = batch.column(group_columns_[0]);
        return key.type().form() == Form::kInt && !key.may_have_nulls() ? &key : nullptr;
    }

    /// The earlier a row sorts, the higher its merit.
    void rate(const Vector& column, std::size_t rows, std::span<Word> merits) const {
        const Word flip = key_.direction.descending ? 0 : ~Word{0};
        const Word of_null = key_.direction.nulls_first ? ~Word{0} : 0;
        with_form(column.type().form(), [&]<class T>(T) {
            const T* values = column.data<T>();
            const bool has_nulls = column.may_have_nulls();
            for (std::size_t row = 0; row < rows; ++row) {
                merits[row] = has_nulls && column.is_null(row) ? of_null : leading_word(values[row]) ^ flip;
            }
        });
    }

    OperatorPtr input_;
    std::size_t rows_wanted_;
    KeyColumn key_;
    std::vector<std::size_t> group_columns_;
    RowPacker packer_;
    Allowance allowance_;
    RowHashTable table_;
    RecentBars recent_;
    std::array<RowIndex, kBatchRows> kept_;
    Batch output_;
};

}  // namespace

OperatorPtr make_group_limit(GroupLimit limit, const SortTask& task, OperatorPtr input, Runtime& runtime) {
    return std::make_unique<GroupLimitOperator>(limit, task, std::move(input), runtime);
}

}  // namespace sortie::engine
