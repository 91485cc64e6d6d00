#include "executor/join/join_probe.hpp"

#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

std::vector<Expression> tests_of(const Join& join) {
    std::vector<Expression> tests;
    if (join.condition) tests.push_back(*join.condition);
    if (join.mark_test) tests.push_back(*join.mark_test);
    return tests;
}

std::vector<ColumnId> columns_tested(const PhysicalPlan& plan, std::span<const Expression> tests) {
    ColumnSet read;
    for (const Expression& test : tests) read.merge(columns_read(test));
    std::vector<ColumnId> columns;
    for (const PhysicalPlan& input : plan.inputs) {
        std::ranges::copy_if(input.output, std::back_inserter(columns),
                             [&](ColumnId id) { return read.contains(id); });
    }
    return columns;
}

}  // namespace

PairBatch::PairBatch(std::vector<ColumnId> columns, const JoinShape& join, Environment& environment)
    : columns_(std::move(columns)),
      join_(join),
      left_positions_(positions_of(join.plan.inputs[0].output, columns_)),
      right_positions_(positions_of(join.plan.inputs[1].output, columns_)),
      batch_(environment.types_of(columns_), environment.context) {}

Batch& PairBatch::assemble(Batch* left, Selection left_rows, std::span<const RowPointer> right_rows) {
    batch_.set_size(std::max(left_rows.size(), right_rows.size()));
    // When each left row has one partner, as is usual for a foreign key, its columns serve as they are.
    if (left != nullptr && std::ranges::equal(left_rows, all_rows(left->size())))
        left_rows = all_rows(left->size());
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (left_positions_[i] < join_.left_types.size() && !left_rows.empty()) {
            batch_.refer(i, *left, left_positions_[i], left_rows);
        } else if (right_positions_[i] < join_.plan.inputs[1].output.size() && !right_rows.empty()) {
            batch_.refer(i, join_.stored_layout.fields()[right_positions_[i]], right_rows);
        } else {
            batch_.fill(i).fill({}, batch_.size());
        }
    }
    return batch_;
}

JoinProbe::JoinProbe(const JoinShape& join, const JoinTable& table, Environment& environment)
    : join_(join),
      table_(table),
      needs_one_match_(keeps_left_rows_only(join.join.kind) ||
                       (join.only_flags_right && !join.join.condition)),
      tests_(tests_of(join.join)),
      tested_(columns_tested(join.plan, tests_), join, environment),
      evaluator_(tests_, tested_.columns(), environment),
      searching_(environment.context),
      candidates_(environment.context),
      left_rows_(environment.context),
      right_rows_(environment.context) {}

void JoinProbe::start(Batch& left, Match* matches) {
    left_ = &left;
    matches_ = matches;
    searching_.resize(left.size());
    candidates_.resize(left.size());
    searching_.resize(table_.find_chains(left, searching_.data(), candidates_.data()));
    position_ = 0;
    // A row that needs one match should not test many candidates at once, nor one at a time for ever.
    quota_ = needs_one_match_ ? 1 : SIZE_MAX;
    if (needs_one_match_) drop_finished_rows();
}

void JoinProbe::advance() {
    collect_candidates();
    if (!table_.is_exact()) drop_unequal_keys();
    if (!tests_.empty() && !left_rows_.empty()) {
        apply_tests();
    } else if (join_.keeps_left) {
        for (const RowIndex row : left_rows_) matches_[row] = Match::kFound;
    }
    if (join_.keeps_right) flag_right_rows();

    if (!needs_one_match_ || !is_done()) return;
    drop_finished_rows();
    quota_ = std::min(2 * quota_, kBatchRows);
}

void JoinProbe::collect_candidates() {
    const std::size_t most = std::min(evaluator_.rows_that_fit(), rows_per_batch(join_.plan.output.size()));
    left_rows_.clear();
    right_rows_.clear();
    if (!table_.may_have_long_chains()) {
        const std::size_t count = std::min(most, searching_.size() - position_);
        left_rows_.append(searching_.span().subspan(position_, count));
        right_rows_.append({&candidates_[position_], count});
        std::fill_n(&candidates_[position_], count, nullptr);
        position_ += count;
        return;
    }

    left_rows_.resize(most);
    right_rows_.resize(most);
    RowIndex* lefts = left_rows_.data();
    RowPointer* rights = right_rows_.data();
    std::size_t count = 0;
    for (; position_ < searching_.size() && count < most; ++position_) {
        const std::size_t end = count + std::min(quota_, most - count);
        const RowIndex row = searching_[position_];
        RowPointer candidate = candidates_[position_];
        for (; candidate != nullptr && count < end; candidate = table_.next_in_chain(candidate)) {
            lefts[count] = row;
            rights[count++] = candidate;
        }
        candidates_[position_] = candidate;
        if (candidate != nullptr && !needs_one_match_) break;
    }
    left_rows_.resize(count);
    right_rows_.resize(count);
}

void JoinProbe::drop_unequal_keys() {
    std::array<bool, kBatchRows> differs;
    if (!compare_keys(left_->columns_at(join_.left_keys), join_.key_fields, left_rows(), right_rows_.data(),
                      differs.data()))
        return;
    std::size_t kept = 0;
    for (std::size_t pair = 0; pair < left_rows_.size(); ++pair) {
        left_rows_[kept] = left_rows_[pair];
        right_rows_[kept] = right_rows_[pair];
        kept += !differs[pair];
    }
    left_rows_.resize(kept);
    right_rows_.resize(kept);
}

void JoinProbe::apply_tests() {
    evaluator_.start(tested_.assemble(left_, left_rows(), right_rows()));
    Selection passed = all_rows(left_rows_.size());
    if (join_.join.condition) passed = evaluator_.filter(0, passed);
    const Vector* marks = join_.join.mark_test ? &evaluator_.evaluate(tests_.size() - 1, passed) : nullptr;

    std::size_t kept = 0;
    for (const RowIndex pair : passed) {
        Match& match = matches_[left_rows_[pair]];
        if (marks != nullptr && marks->is_null(pair)) {
            match = std::max(match, Match::kUnknown);
        } else if (marks == nullptr || marks->data<std::int64_t>()[pair] != 0) {
            match = Match::kFound;
        }
        left_rows_[kept] = left_rows_[pair];
        right_rows_[kept++] = right_rows_[pair];
    }
    left_rows_.resize(kept);
    right_rows_.resize(kept);
}

void JoinProbe::flag_right_rows() {
    for (std::size_t pair = 0; pair < right_rows_.size(); ++pair) {
        // Looking first spares a row that many workers match from moving between their caches.
        const std::atomic_ref flag = join_.matched_flag(right_rows_[pair]);
        const bool was_flagged = flag.load(std::memory_order_relaxed) != std::byte{0};
        if (!was_flagged) flag.store(std::byte{1}, std::memory_order_relaxed);
        // Whoever flagged the furthest of a key's rows goes on to the rest, so nobody else need.
        if (join_.only_flags_right) matches_[left_rows_[pair]] = was_flagged ? Match::kFound : Match::kNone;
    }
}

/// Begins another pass over the rows that have no match yet, but still have candidates.
void JoinProbe::drop_finished_rows() {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < searching_.size(); ++i) {
        searching_[kept] = searching_[i];
        candidates_[kept] = candidates_[i];
        kept += candidates_[i] != nullptr && matches_[searching_[i]] != Match::kFound;
    }
    searching_.resize(kept);
    position_ = 0;
}

}  // namespace sortie::engine
