#include "executor/expr/evaluator.hpp"
#include "executor/nodes/stages.hpp"
#include "executor/sort/group_boundaries.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

class LimitOperator final : public Operator {
public:
    LimitOperator(const PhysicalPlan& plan, RowLimit limit, OperatorPtr input, Environment& environment)
        : input_(std::move(input)),
          to_skip_(limit.offset),
          to_return_(limit.count.value_or(std::numeric_limits<std::size_t>::max())),
          output_(environment.types_of(plan.output), environment.context) {
        const std::vector<ColumnId>& ties = plan.as<Limit>()->ties;
        if (!ties.empty()) ties_.emplace(positions_of(plan.output, ties));
    }

    Batch* next() override {
        while (!is_done_) {
            Batch* batch = input_->next();
            if (batch == nullptr) break;
            const std::size_t begin = std::min(to_skip_, batch->size());
            to_skip_ -= begin;
            if (begin == batch->size()) continue;
            const std::size_t end = end_of_rows(*batch, begin);
            if (end - begin == batch->size()) return batch;
            if (end == begin) break;
            output_.select(*batch, all_rows(end).subspan(begin));
            return &output_;
        }
        return nullptr;
    }

private:
    std::size_t end_of_rows(Batch& batch, std::size_t begin) {
        const std::size_t end = begin + std::min(to_return_, batch.size() - begin);
        to_return_ -= end - begin;
        if (!ties_) {
            is_done_ = to_return_ == 0;
            return end;
        }
        const Selection starts = ties_->starts(batch);
        const auto first_loser = std::lower_bound(starts.begin(), starts.end(), end);
        is_done_ = first_loser != starts.end();
        return is_done_ ? *first_loser : batch.size();
    }

    OperatorPtr input_;
    std::size_t to_skip_;
    std::size_t to_return_;
    bool is_done_ = false;
    std::optional<GroupBoundaries> ties_;
    Batch output_;
};

std::optional<std::size_t> row_count(const std::optional<Expression>& expression, std::string_view clause,
                                     sqlstate::Code if_negative, Environment& environment) {
    const Value value = expression ? evaluate_once(*expression, environment) : Value();
    if (is_null(value)) return {};
    if (std::get<std::int64_t>(value) < 0) fail(if_negative, "{} must not be negative", clause);
    return static_cast<std::size_t>(std::get<std::int64_t>(value));
}

}  // namespace

RowLimit evaluate_limit(const Limit& limit, Environment& environment) {
    return {row_count(limit.offset, "OFFSET", sqlstate::kInvalidRowCountInOffset, environment).value_or(0),
            row_count(limit.count, "LIMIT", sqlstate::kInvalidRowCountInLimit, environment)};
}

StagePtr make_limit(const Site& site, RowLimit limit, StagePtr input) {
    return make_step(std::move(input), [=](OperatorPtr rows, const Worker& worker) {
        return std::make_unique<LimitOperator>(site.plan, limit, std::move(rows), worker.environment);
    });
}

}  // namespace sortie::engine
