// Joins by running a plan once for each left row: a right input that reads an index, or a LATERAL subquery.

#include "executor/nodes/stages.hpp"
#include "planner/physical/node_traits.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

ColumnSet columns_evaluated(const PhysicalPlan& plan) {
    ColumnSet columns;
    for (const PhysicalPlan& input : plan.inputs) columns.merge(columns_evaluated(input));
    for_each_expression(plan, [&](const Expression& expression) { columns.merge(columns_read(expression)); });
    return columns;
}

/// The plan that runs for each row.
struct Lookup {
    JoinKind kind;
    const PhysicalPlan& plan;
    /// What the join calls its columns.
    std::span<const ColumnId> output;
    ColumnSet read;
};

Lookup lookup_of(const PhysicalPlan& join, const Environment& environment) {
    const auto* lateral = join.as<Lateral>();
    if (lateral == nullptr) {
        const PhysicalPlan& right = join.inputs[1];
        return {join.as<physical::LookupJoin>()->kind, right, right.output, columns_evaluated(right)};
    }
    const PhysicalPlan& rows = environment.subplans->plan_of(*lateral->rows.as<Subquery>());
    return {lateral->kind, rows, std::span(join.output).last(rows.output.size()),
            columns_read(lateral->rows)};
}

class LookupJoinOperator final : public Operator {
public:
    LookupJoinOperator(const PhysicalPlan& plan, const Lookup& right, OperatorPtr left,
                       Environment& environment)
        : kind_(right.kind),
          left_columns_(plan.inputs[0].output),
          right_plan_(right.plan),
          environment_(environment),
          left_(std::move(left)),
          left_positions_(positions_of(left_columns_, plan.output)),
          right_positions_(positions_of(right.output, plan.output)),
          output_(environment.types_of(plan.output), environment.context) {
        for (const ColumnId id : right.read) {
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
            environment_.outer_values[left_columns_[at]] = batch_->column(at).get(row_);
        right_ = environment_.subplans->open(right_plan_, environment_);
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
    const PhysicalPlan& right_plan_;
    Environment& environment_;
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

StagePtr make_lookup_join(const Site& site, StagePtr left) {
    return make_step(std::move(left), [=](OperatorPtr rows, const Worker& worker) {
        return std::make_unique<LookupJoinOperator>(site.plan, lookup_of(site.plan, site.environment),
                                                    std::move(rows), worker.environment);
    });
}

}  // namespace sortie::engine
