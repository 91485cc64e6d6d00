#include "executor/hash/join_probe.hpp"

#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

// Testing a few candidates of each row at a time lets a row that needs one match stop early.
constexpr std::size_t kCandidatesPerRow = 64;

std::vector<Expression> tests_of(const Join& join) {
    std::vector<Expression> tests;
    if (join.condition) tests.push_back(*join.condition);
    if (join.mark_test) tests.push_back(*join.mark_test);
    return tests;
}

std::vector<ColumnId> columns_tested(const Plan& plan, std::span<const Expression> tests) {
    ColumnSet read;
    for (const Expression& test : tests) read.merge(columns_read(test));
    std::vector<ColumnId> columns;
    for (const Plan& input : plan.inputs) {
        std::ranges::copy_if(input.output, std::back_inserter(columns),
                             [&](ColumnId id) { return read.contains(id); });
    }
    return columns;
}

}  // namespace

PairBatch::PairBatch(std::vector<ColumnId> columns, const Plan& join, const RowLayout& right_layout,
                     Runtime& runtime)
    : columns_(std::move(columns)),
      left_positions_(positions_of(join.inputs[0].output, columns_)),
      right_positions_(positions_of(join.inputs[1].output, columns_)),
      left_count_(join.inputs[0].output.size()),
      right_layout_(right_layout),
      batch_(runtime.types_of(columns_), runtime.context) {}

Batch& PairBatch::assemble(Batch* left, Selection left_rows, std::span<const RowPointer> right_rows) {
    batch_.set_filled(std::max(left_rows.size(), right_rows.size()));
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (left_positions_[i] < left_count_ && !left_rows.empty()) {
            batch_.fill(i).gather(left->column(left_positions_[i]), left_rows);
        } else if (right_positions_[i] < right_layout_.fields().size() && !right_rows.empty()) {
            right_layout_.fields()[right_positions_[i]].decode(right_rows, batch_.fill(i));
        } else {
            batch_.fill(i).fill({}, batch_.size());
        }
    }
    return batch_;
}

bool has_null_key(const Join& join, const HashedKeys& keys, std::size_t row) {
    for (std::size_t key = 0; key < join.keys.size(); ++key) {
        if (keys.columns()[key]->is_null(row) && !join.keys[key].nulls_match) return true;
    }
    return false;
}

JoinProbe::JoinProbe(const Plan& plan, const RowHashTable& table, const RowLayout& right_layout,
                     Runtime& runtime)
    : join_(*plan.as<Join>()),
      table_(table),
      needs_one_match_(keeps_left_rows_only(join_.kind)),
      tests_(tests_of(join_)),
      tested_(columns_tested(plan, tests_), plan, right_layout, runtime),
      evaluator_(tests_, tested_.columns(), runtime),
      left_rows_(runtime.context),
      right_rows_(runtime.context) {}

void JoinProbe::start(Batch& left, std::span<const std::size_t> key_columns, std::uint64_t seed,
                      std::span<Match> matches) {
    left_ = &left;
    matches_ = matches;
    keys_.assign(left, key_columns, seed);
    table_.prefetch(keys_);
    start_row(0);
}

void JoinProbe::start_row(std::size_t row) {
    row_ = row;
    entry_ = is_done() || has_null_key(join_, keys_, row) ? nullptr : table_.chain(keys_.hash(row));
}

void JoinProbe::collect_candidates() {
    left_rows_.clear();
    right_rows_.clear();
    const std::size_t most = evaluator_.rows_that_fit();
    for (std::size_t of_this_row = 0; !is_done() && left_rows_.size() < most;) {
        const bool is_settled = needs_one_match_ && matches_[row_] == Match::kFound;
        entry_ = is_settled ? nullptr : table_.find_from(entry_, keys_, row_);
        if (entry_ == nullptr) {
            start_row(row_ + 1);
            of_this_row = 0;
            continue;
        }
        left_rows_.push_back(static_cast<RowIndex>(row_));
        right_rows_.push_back(table_.row_of(std::exchange(entry_, entry_->next)));
        if (tests_.empty()) matches_[row_] = Match::kFound;
        if (needs_one_match_ && ++of_this_row == kCandidatesPerRow) return;
    }
}

void JoinProbe::advance() {
    collect_candidates();
    if (tests_.empty() || left_rows_.empty()) return;

    evaluator_.start(tested_.assemble(left_, left_rows(), right_rows()));
    Selection passed = all_rows(left_rows_.size());
    if (join_.condition) passed = evaluator_.filter(0, passed);
    const Vector* marks = join_.mark_test ? &evaluator_.evaluate(tests_.size() - 1, passed) : nullptr;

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

}  // namespace sortie::engine
