// Stands before a sort of which only each group's first few rows will be used, as for DISTINCT ON or
// rank() <= 3, and drops most of the others.
//
// For each group it keeps a word's worth of the best keys so far. A row that is behind all of them
// cannot be among the first. Any other row passes, so the answer never depends on this operator: when
// its memory is full, it lets new groups through unseen.

#include <endian.h>

#include "executor/hash/group_table.hpp"
#include "executor/nodes/stages.hpp"
#include "executor/sort/word_sort.hpp"
#include "memory/allowance.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kGroupTablePartOfShare = 8;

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
    GroupLimitOperator(GroupLimit limit, const SortTask& task, OperatorPtr input, const Worker& worker)
        : input_(std::move(input)),
          rows_wanted_(limit.rows),
          key_(task.keys[limit.keys]),
          group_columns_(task.leading_columns(limit.keys)),
          allowance_(worker.environment.context.budget(), task.share / worker.count / kGroupTablePartOfShare),
          table_(task.input, group_columns_, limit.rows * sizeof(Word), worker.environment.context,
                 allowance_.cap()),
          output_(task.input, worker.environment.context) {}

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

        std::array<GroupTable::Group, kBatchRows> groups;
        find_groups(batch, rows, groups.data());
        RowIndex* next = kept_.data();
        for (const RowIndex row : rows) {
            if (groups[row] != nullptr) {
                // A heap with the lowest merit on top. A new group's zeros turn nobody away.
                const std::span best(reinterpret_cast<Word*>(groups[row]), rows_wanted_);
                if (lone_key != nullptr) recent_.set(lone_key->data<std::int64_t>()[row], best.front());
                if (merits[row] < best.front()) continue;
                std::ranges::pop_heap(best, std::greater());
                best.back() = merits[row];
                std::ranges::push_heap(best, std::greater());
            }
            *next++ = row;
        }
        // Later rows of the batch may have beaten some of those.
        const auto is_beaten = [&](RowIndex row) {
            return groups[row] != nullptr && merits[row] < load<Word>(groups[row]);
        };
        return {kept_.data(), std::remove_if(kept_.data(), next, is_beaten)};
    }

    void find_groups(Batch& batch, Selection rows, GroupTable::Group* groups) {
        const std::size_t own_bytes = rows_wanted_ * sizeof(Word);
        const std::size_t most = std::max<std::size_t>(allowance_.cap() / 8 / own_bytes, 1);
        for (Selection some; !rows.empty(); rows = rows.subspan(some.size())) {
            some = rows.first(std::min(rows.size(), most));
            if (!allowance_.covers(table_.bytes_to_add(some.size()) + some.size() * own_bytes)) {
                table_.find(batch, some, groups);
                continue;
            }
            for (const GroupTable::Group added : table_.find_or_add(batch, some, groups))
                std::memset(added, 0, own_bytes);
        }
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
    Allowance allowance_;
    GroupTable table_;
    RecentBars recent_;
    std::array<RowIndex, kBatchRows> kept_;
    Batch output_;
};

}  // namespace

StagePtr make_group_limit(const Site& site, StagePtr input) {
    const std::optional<GroupLimit> limit = site.plan.as<physical::AnySort>()->group_limit;
    if (!limit) return input;
    return make_step(std::move(input), [=](OperatorPtr rows, const Worker& worker) {
        return std::make_unique<GroupLimitOperator>(*limit, sort_task(site, {}), std::move(rows), worker);
    });
}

}  // namespace sortie::engine
