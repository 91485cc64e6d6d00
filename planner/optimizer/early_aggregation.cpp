#include "planner/optimizer/early_aggregation.hpp"

#include "planner/estimate/costs.hpp"
#include "planner/optimizer/row_errors.hpp"
#include "planner/plan/split_aggregates.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

constexpr double kLeastShrinking = 4;  // so that it still does no harm if the estimates are some way off

class EarlyAggregator {
public:
    EarlyAggregator(Plan& plan, Query& query, Estimator& estimator)
        : plan_(plan), aggregate_(*plan.as<Aggregate>()), query_(query), estimator_(estimator) {
        if (plan.inputs[0].as<Project>()) definitions_ = definitions_of(plan.inputs[0]);
        for (const AggregateCall& call : aggregate_.calls) {
            for (const ColumnId id : call.args) add_once(arguments_, id);
            if (call.filter) add_once(arguments_, *call.filter);
            // An outer join makes a row of NULLs in place of none. That must add nothing.
            allows_padding_ = allows_padding_ && !call.args.empty() && plain_column(value_of(call.args[0]));
        }
        for (const ColumnId id : arguments_) summed_.merge(columns_read(value_of(id)));
    }

    /// Follows the aggregates' arguments down through the joins, and picks the best place on that way.
    void find_place() {
        Plan* join = plan_.inputs[0].as<Project>() ? plan_.inputs[0].inputs.data() : plan_.inputs.data();
        ColumnSet needed_above;
        for (const ColumnId id : aggregate_.groups) needed_above.merge(columns_read(value_of(id)));
        double cost_above =
            hash_aggregate_cost(join->estimate.rows, plan_.estimate.rows, plan_.inputs[0].estimate.width);
        double best_gain = 0;
        std::vector<Plan*> way;
        while (const std::optional<std::size_t> side = side_to_follow(*join)) {
            way.push_back(join);
            Plan& input = join->inputs[*side];
            const Estimate other = join->inputs[1 - *side].estimate;
            const double rows = input.estimate.rows;
            needed_above.merge(columns_read(*join));
            const bool is_built = (*side == 1) == (join->as<Join>()->method == JoinMethod::kHashRight);
            cost_above += is_built ? hash_join_cost(rows, input.estimate.width, 0, join->estimate.rows)
                                   : hash_join_cost(other.rows, other.width, rows, join->estimate.rows) -
                                         hash_join_cost(other.rows, other.width, 0, 0);

            join = &input;
            std::vector<ColumnId> keys;
            std::ranges::set_intersection(needed_above, set_of(input.output), std::back_inserter(keys));
            const double groups = estimator_.count_all_groups(keys, rows);
            const double gain =
                cost_above * (1 - groups / rows) - hash_aggregate_cost(rows, groups, input.estimate.width);
            if (keys.empty() || groups * kLeastShrinking > rows || gain <= best_gain ||
                std::ranges::any_of(query_.columns.types_of(keys), has_equal_values_that_differ))
                continue;
            best_gain = gain;
            way_ = way;
            place_ = &input;
            keys_ = std::move(keys);
        }
    }

    void split() {
        if (place_ == nullptr) return;
        Project inputs;
        std::vector<ColumnId> output = keys_;
        for (const ColumnId id : keys_) inputs.expressions.push_back(reference_to(id, query_));
        for (const ColumnId id : arguments_) {
            if (contains(keys_, id)) continue;
            inputs.expressions.push_back(value_of(id));
            output.push_back(id);
        }
        put_above(*place_, std::move(inputs));
        place_->output = std::move(output);
        // The joins may drop a row whose arguments fail.
        RowErrors errors;
        errors.hold_in_project(*place_, query_);
        aggregate_by(*place_, keys_, aggregate_.calls, query_);
        errors.gather(*place_, query_);
        const std::vector<ColumnId> partial(place_->output.begin() + std::ssize(keys_), place_->output.end());
        for (auto join = way_.rbegin(); join != way_.rend(); ++join) follow_both_inputs(**join);
        combine(partial, errors);
    }

private:
    Expression value_of(ColumnId id) const {
        const auto found = definitions_.find(id);
        return found == definitions_.end() ? reference_to(id, query_) : found->second;
    }

    std::optional<std::size_t> side_to_follow(const Plan& plan) const {
        const auto* join = plan.as<Join>();
        if (!join || join->method == JoinMethod::kLookUpRight || join->kind == JoinKind::kFull ||
            join->kind == JoinKind::kMark)
            return {};
        const bool is_right = summed_.empty() ? plan.inputs[1].estimate.rows > plan.inputs[0].estimate.rows &&
                                                    join->kind == JoinKind::kInner
                                              : overlaps(summed_, set_of(plan.inputs[1].output));
        if (is_right && (!join->nearest.empty() || (join->kind == JoinKind::kLeft && !allows_padding_)))
            return {};
        return std::ranges::includes(set_of(plan.inputs[is_right].output), summed_)
                   ? std::optional<std::size_t>(is_right)
                   : std::nullopt;
    }

    /// Replaces the aggregate by one over the partial results.
    void combine(std::span<const ColumnId> partial, const RowErrors& errors) {
        const std::vector<ColumnId> output = plan_.output;
        const Aggregate whole = std::move(aggregate_);
        Project inputs;
        Project results;
        std::vector<ColumnId> input_columns = whole.groups;
        for (const ColumnId id : whole.groups) {
            inputs.expressions.push_back(value_of(id));
            results.expressions.push_back(reference_to(id, query_));
        }
        std::vector<AggregateCall> calls;
        for (const AggregateCall& call : whole.calls) {
            inputs.expressions.push_back(errors.checked(reference_to(partial[calls.size()], query_)));
            calls.push_back(
                combining_call(call, input_columns.emplace_back(query_.add_column("", call.result))));
        }
        plan_ = Plan(std::move(*way_.front()));
        put_above(plan_, std::move(inputs));
        plan_.output = std::move(input_columns);
        aggregate_by(plan_, whole.groups, std::move(calls), query_);

        for (const AggregateCall& call : whole.calls)
            results.expressions.push_back(
                result_of_split(call, reference_to(plan_.output[results.expressions.size()], query_)));
        put_above(plan_, std::move(results));
        plan_.output = output;
        estimator_.estimate_tree(plan_);
    }

    Plan& plan_;
    Aggregate& aggregate_;
    Query& query_;
    Estimator& estimator_;
    Substitutions definitions_;
    std::vector<ColumnId> arguments_;
    /// The columns from which those are computed.
    ColumnSet summed_;
    bool allows_padding_ = true;

    /// The joins from the top down to the place.
    std::vector<Plan*> way_;
    Plan* place_ = nullptr;
    std::vector<ColumnId> keys_;
};

}  // namespace

void aggregate_early(Plan& plan, Query& query, Estimator& estimator) {
    const Plan& input = plan.inputs[0];
    const bool is_over_join = (input.as<Project>() ? input.inputs[0] : input).as<Join>() != nullptr;
    if (!is_over_join || !std::ranges::all_of(plan.as<Aggregate>()->calls, can_be_split) ||
        has_own_subquery(input) || is_volatile(input))
        return;
    EarlyAggregator aggregator(plan, query, estimator);
    aggregator.find_place();
    aggregator.split();
}

}  // namespace sortie::engine
