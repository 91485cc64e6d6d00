#include "executor/join/sweep_candidates.hpp"

#include "executor/sort/gallop.hpp"
#include "executor/sort/row_order.hpp"
#include "types/batch_size.hpp"
#include "types/equality.hpp"

namespace sortie::engine {
namespace {

class SweepCandidates final : public Candidates {
public:
    SweepCandidates(const JoinShape& join, const RowStore& right, const ReachTree* reach,
                    std::size_t cache_bytes, Context& context)
        : join_(join),
          sweep_(*join.plan.as<physical::SweepJoin>()),
          right_(right),
          reach_(reach),
          is_backward_(!sweep_.nearest.empty() && sweep_.nearest[0].direction.descending),
          rows_(right, cache_bytes),
          searches_(context),
          copies_(&context, kArenaBlocks) {
        if (sweep_.swept)
            swept_ = &join.stored_layout.fields()[position_of(join.plan.inputs[1].output, *sweep_.swept)];
    }

    void start(Batch& left) override {
        std::array<RowIndex, kBatchRows> buffer;
        const Columns keys = left.columns_at(join_.left_keys);
        const Selection rows = join_.rows_that_can_match(keys, left.size(), buffer.data());
        searches_.resize(rows.size());
        std::array<bool, kBatchRows> may_differ;
        find_changes(keys, rows, may_differ.data());
        Search* searches = searches_.data();
        for (std::size_t i = 0; i < rows.size();) {
            const auto [begin, end] = find_group(keys, rows[i]);
            do {
                searches[i].rows.begin = begin;
                searches[i].rows.end = end;
                searches[i].left_row = rows[i];
            } while (++i < rows.size() && !may_differ[i]);
        }
        if (sweep_.lower)
            narrow(left, *sweep_.lower, &RowRange::begin, !sweep_.lower->inclusive, last_.begin);
        if (sweep_.upper) narrow(left, *sweep_.upper, &RowRange::end, sweep_.upper->inclusive, last_.end);
        if (reach_ != nullptr) find_first_reaching(column_of(left, sweep_.reach->left));
        keep_searches([](const Search&) { return true; });
    }

    void collect(std::size_t most, std::size_t quota, Pairs& pairs) override {
        pairs.resize(most);
        copies_.reset();
        std::size_t count = 0;
        for (; position_ < searches_.size() && count < most; ++position_) {
            Search& search = searches_[position_];
            for (std::size_t taken = 0; !search.rows.empty() && taken < quota && count < most; ++taken) {
                pairs.left[count] = search.left_row;
                pairs.right[count++] = take(search);
                if (right_.is_spilled() && copies_.bytes() > kBytesPerBatch) most = count;
            }
            if (!search.rows.empty() && quota == SIZE_MAX) break;
        }
        pairs.resize(count);
    }

    bool is_pass_done() const override { return position_ == searches_.size(); }

    void begin_pass(const Match* matches) override {
        keep_searches([&](const Search& search) { return matches[search.left_row] != Match::kFound; });
    }

private:
    struct Search {
        /// The candidates that have not been given yet. With a reach, only the first is sure to be one.
        RowRange rows;
        std::uint64_t reach;
        RowIndex left_row;
    };

    const Vector& column_of(Batch& left, ColumnId id) const {
        return left.column(position_of(join_.plan.inputs[0].output, id));
    }

    /// Negative if the right row's keys sort before the left's.
    int compare_keys_at(std::size_t position, const Columns& keys, std::size_t row) {
        const RowPointer right = rows_.row(position);
        for (std::size_t key = 0; key < join_.key_fields.size(); ++key) {
            const Field& field = join_.key_fields[key];
            const Direction direction = sweep_.directions[key];
            const int order = field.is_null(right) || keys[key]->is_null(row)
                                  ? compare_nulls(field.is_null(right), keys[key]->is_null(row), direction)
                                  : field.with_reader([&](auto read) {
                                        return compare_as(field.type, read(right),
                                                          keys[key]->data<decltype(read(right))>()[row]);
                                    }) * (direction.descending ? -1 : 1);
            if (order != 0) return order;
        }
        return 0;
    }

    /// For each row but the first, whether its keys may differ from those of the one before.
    static void find_changes(std::span<const Vector* const> keys, Selection rows, bool* may_differ) {
        std::fill_n(may_differ, rows.size(), false);
        for (const Vector* key : keys) {
            with_form(key->type().form(), [&]<class T>(T) {
                const T* values = key->data<T>();
                const bool has_nulls = key->may_have_nulls();
                for (std::size_t i = 1; i < rows.size(); ++i) {
                    may_differ[i] |= (has_nulls && (key->is_null(rows[i]) || key->is_null(rows[i - 1]))) ||
                                     !are_equal(key->type(), values[rows[i]], values[rows[i - 1]]);
                }
            });
        }
    }

    /// The right rows that have this left row's keys, and a value to sweep.
    RowRange find_group(const Columns& keys, std::size_t row) {
        if (!group_.empty() && compare_keys_at(group_.begin, keys, row) == 0) return group_;
        group_.begin = gallop({0, right_.size()}, group_.end,
                              [&](std::size_t at) { return compare_keys_at(at, keys, row) < 0; });
        group_.end = gallop({group_.begin, right_.size()}, group_.begin, [&](std::size_t at) {
            return compare_keys_at(at, keys, row) == 0 &&
                   (swept_ == nullptr || !swept_->is_null(rows_.row(at)));
        });
        return group_;
    }

    /// Moves one end of each search to the first value that is not less than its bound, or else that is
    /// greater.
    void narrow(Batch& left, const physical::SweepJoin::Bound& bound, std::size_t RowRange::*end,
                bool passes_equal, std::size_t& guess) {
        const Vector& values = column_of(left, bound.left);
        swept_->with_reader([&](auto read) {
            const auto* bounds = values.data<decltype(read(nullptr))>();
            const Type type = swept_->type;
            const int first_failing = passes_equal;
            std::size_t found = guess;
            for (Search& search : searches_) {
                if (values.is_null(search.left_row)) search.rows = {};
                if (search.rows.empty()) continue;
                const auto passes = [&, value = bounds[search.left_row]](std::size_t at) {
                    return compare_as(type, read(rows_.row(at)), value) < first_failing;
                };
                search.rows.*end = found = step_or_gallop(search.rows, found, passes);
            }
            guess = found;
        });
    }

    void find_first_reaching(const Vector& points) {
        // The rows that did not reach the last point will not reach a further one.
        RowRange short_rows;
        std::uint64_t short_of = 0;
        for (Search& search : searches_) {
            if (points.is_null(search.left_row)) search.rows = {};
            if (search.rows.empty()) continue;
            search.reach = reach_->word_of(points, search.left_row);
            const std::size_t first = search.rows.begin;
            if (search.reach >= short_of && short_rows.has(first))
                search.rows.begin = std::min(short_rows.end, search.rows.end);
            search.rows.begin = reach_->find(search.rows, search.reach, rows_);
            short_rows = {first, search.rows.begin};
            short_of = search.reach;
        }
    }

    RowPointer take(Search& search) {
        RowPointer row = rows_.row(is_backward_ ? --search.rows.end : search.rows.begin++);
        if (right_.is_spilled()) {
            const std::size_t size = join_.stored_layout.size_of(row);
            row = static_cast<RowPointer>(std::memcpy(copies_.allocate_bytes(size), row, size));
        }
        if (reach_ != nullptr) search.rows.begin = reach_->find(search.rows, search.reach, rows_);
        return row;
    }

    template <class Test>
    void keep_searches(const Test& is_wanted) {
        const Search* end = std::remove_if(searches_.begin(), searches_.end(), [&](const Search& search) {
            return search.rows.empty() || !is_wanted(search);
        });
        searches_.resize(static_cast<std::size_t>(end - searches_.begin()));
        position_ = 0;
    }

    const JoinShape& join_;
    const physical::SweepJoin& sweep_;
    const RowStore& right_;
    const ReachTree* reach_;
    const Field* swept_ = nullptr;
    bool is_backward_;
    RowStore::Cursor rows_;

    /// Where the last searches ended.
    RowRange group_;
    RowRange last_;

    Array<Search> searches_;
    std::size_t position_ = 0;
    /// Of rows on disk, whose pages come and go.
    GenerationContext copies_;
};

}  // namespace

std::unique_ptr<Candidates> make_sweep_candidates(const JoinShape& join, const RowStore& right,
                                                  const ReachTree* reach, std::size_t cache_bytes,
                                                  Context& context) {
    return std::make_unique<SweepCandidates>(join, right, reach, cache_bytes, context);
}

}  // namespace sortie::engine
