// Joins by running the right input, an index scan, once for each left row.

#include "executor/nodes/operators.hpp"
#include "planner/plan/traversal.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

class LookupJoinOperator final : public Operator {
public:
    LookupJoinOperator(const Plan& plan, OperatorPtr left, Runtime& runtime)
        : kind_(plan.as<Join>()->kind),
          left_columns_(plan.inputs[0].output),
          right_plan_(plan.inputs[1]),
          runtime_(runtime),
          left_(std::move(left)),
          left_positions_(positions_of(left_columns_, plan.output)),
          right_positions_(positions_of(right_plan_.output, plan.output)),
          output_(runtime.types_of(plan.output), runtime.context) {
        for (const ColumnId id : outer_columns(right_plan_)) {
            if (const std::size_t at = position_of(left_columns_, id); at < left_columns_.size())
                passed_.push_back(at);
        }
    }

    Batch* next() override {
        while (right_ || start_left_row()) {
            Batch* matches = right_->next();
            const bool had_match = std::exchange(has_match_, matches != nullptr);
            if (matches == nullptr || keeps_left_rows_only(kind_)) right_.reset();
            if (matches != nullptr && kind_ == JoinKind::kSemi) return join_with(nullptr);
            if (matches != nullptr && kind_ != JoinKind::kAnti) return join_with(matches);
            if (matches == nullptr && !had_match && (kind_ == JoinKind::kLeft || kind_ == JoinKind::kAnti))
                return join_with(nullptr);
        }
        return nullptr;
    }

private:
    bool start_left_row() {
        if (batch_ == nullptr || ++row_ == batch_->size()) {
            batch_ = left_->next();
            row_ = 0;
            if (batch_ == nullptr) return false;
        }
        for (const std::size_t at : passed_)
            runtime_.outer_values[left_columns_[at]] = batch_->column(at).get(row_);
        right_ = runtime_.build(right_plan_, runtime_);
        has_match_ = false;
        return true;
    }

    /// The current left row beside each of `matches`, or once beside NULLs.
    Batch* join_with(Batch* matches) {
        std::array<RowIndex, kBatchRows> repeated;
        output_.set_size(matches ? matches->size() : 1);
        std::fill_n(repeated.begin(), output_.size(), row_);
        for (std::size_t i = 0; i < output_.column_count(); ++i) {
            if (left_positions_[i] < left_columns_.size()) {
                output_.fill(i).gather(batch_->column(left_positions_[i]), {repeated.data(), output_.size()});
            } else if (matches != nullptr) {
                output_.lend(i, matches->column(right_positions_[i]));
            } else {
                output_.fill(i).fill({}, 1);
            }
        }
        return &output_;
    }

    JoinKind kind_;
    std::span<const ColumnId> left_columns_;
    const Plan& right_plan_;
    Runtime& runtime_;
    OperatorPtr left_;
    std::vector<std::size_t> left_positions_;
    std::vector<std::size_t> right_positions_;
    /// The left columns that the right input reads.
    std::vector<std::size_t> passed_;
    Batch* batch_ = nullptr;
    RowIndex row_ = 0;
    OperatorPtr right_;
    bool has_match_ = false;
    Batch output_;
};

}  // namespace

OperatorPtr make_lookup_join(const Plan& plan, OperatorPtr left, Runtime& runtime) {
    return std::make_unique<LookupJoinOperator>(plan, std::move(left), runtime);
}

}  // namespace sortie::engine
