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
    const ColumnSet read = columns_read(tests);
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

JoinProbe::JoinProbe(const JoinShape& join, std::unique_ptr<Candidates> candidates, Environment& environment)
    : join_(join),
      candidates_(std::move(candidates)),
      needs_one_match_(keeps_left_rows_only(join.join.kind) || !join.join.nearest.empty() ||
                       (join.only_flags_right && !join.join.condition)),
      tests_(tests_of(join.join)),
      tested_(columns_tested(join.plan, tests_), join, environment),
      evaluator_(tests_, tested_.columns(), environment),
      pairs_(environment.context) {}

void JoinProbe::start(Batch& left, Match* matches) {
    left_ = &left;
    matches_ = matches;
    candidates_->start(left);
    // A row that needs one match should not test many candidates at once, nor one at a time for ever.
    quota_ = needs_one_match_ ? 1 : SIZE_MAX;
    if (needs_one_match_) candidates_->begin_pass(matches_);
}

void JoinProbe::advance() {
    candidates_->collect(std::min(evaluator_.rows_that_fit(), rows_per_batch(join_.plan.output.size())),
                         quota_, pairs_);
    if (!tests_.empty() && !pairs_.left.empty()) {
        apply_tests();
    } else if (join_.keeps_left || needs_one_match_) {
        for (const RowIndex row : pairs_.left) matches_[row] = Match::kFound;
    }
    if (join_.keeps_right) flag_right_rows();

    if (!needs_one_match_ || !is_done()) return;
    candidates_->begin_pass(matches_);
    quota_ = std::min(2 * quota_, kBatchRows);
}

void JoinProbe::apply_tests() {
    evaluator_.start(tested_.assemble(left_, left_rows(), right_rows()));
    Selection passed = all_rows(pairs_.left.size());
    if (join_.join.condition) passed = evaluator_.filter(0, passed);
    const Vector* marks = join_.join.mark_test ? &evaluator_.evaluate(tests_.size() - 1, passed) : nullptr;

    std::size_t kept = 0;
    for (const RowIndex pair : passed) {
        Match& match = matches_[pairs_.left[pair]];
        if (match == Match::kFound && !join_.join.nearest.empty()) continue;
        if (marks != nullptr && marks->is_null(pair)) {
            match = std::max(match, Match::kUnknown);
        } else if (marks == nullptr || marks->data<std::int64_t>()[pair] != 0) {
            match = Match::kFound;
        }
        pairs_.left[kept] = pairs_.left[pair];
        pairs_.right[kept++] = pairs_.right[pair];
    }
    pairs_.resize(kept);
}

void JoinProbe::flag_right_rows() {
    for (std::size_t pair = 0; pair < pairs_.right.size(); ++pair) {
        // Looking first spares a row that many workers match from moving between their caches.
        const std::atomic_ref flag = join_.matched_flag(pairs_.right[pair]);
        const bool was_flagged = flag.load(std::memory_order_relaxed) != std::byte{0};
        if (!was_flagged) flag.store(std::byte{1}, std::memory_order_relaxed);
        // Whoever flagged the furthest of a key's rows goes on to the rest, so nobody else need.
        if (join_.only_flags_right) matches_[pairs_.left[pair]] = was_flagged ? Match::kFound : Match::kNone;
    }
}

}  // namespace sortie::engine
