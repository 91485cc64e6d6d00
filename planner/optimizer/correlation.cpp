#include "planner/optimizer/correlation.hpp"

#include <algorithm>

#include "types/positions.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostKeys = 64;  // each may deepen the plan

class Lifter {
public:
    Lifter(const ColumnSet& outer, Query& query) : outer_(outer), query_(query) {}

    /// Adds to `lifted` the conditions that must still be applied above `plan`.
    bool lift(Plan& plan, LiftedConditions& lifted) {
        if (!overlaps(outer_columns(plan), outer_)) return true;
        if (auto* filter = plan.as<Filter>()) {
            std::optional<Expression> condition = std::move(filter->condition);
            remove_top(plan);
            if (!lift(plan, lifted)) return false;
            lifted.errors.raise_now(plan);
            lift_conjuncts(plan, take_conjuncts(condition), lifted);
            return true;
        }
        if (plan.as<Join>()) return lift_from_join(plan, lifted);
        if (plan.inputs.size() != 1 || overlaps(columns_read(plan), outer_) || !lift(plan.inputs[0], lifted))
            return false;

        if (plan.as<Sort>()) {
            plan.output = plan.inputs[0].output;
        } else if (plan.as<Project>()) {
            pass_through(plan, columns_read(*lifted.condition()), query_);
            lifted.errors.hold_in_project(plan, query_);
        } else if (plan.as<Aggregate>() && !plan.as<Aggregate>()->groups.empty() && lifted.others.empty()) {
            lifted.errors.gather(plan, query_);
            group_by_keys(plan, lifted);
        } else {
            return false;
        }
        return true;
    }

private:
    void lift_conjuncts(Plan& plan, Conjuncts conjuncts, LiftedConditions& lifted) {
        Conjuncts own;
        Conjuncts correlated;
        for (Expression& conjunct : conjuncts) {
            (overlaps(columns_read(conjunct), outer_) ? correlated : own).push_back(std::move(conjunct));
        }
        lifted.errors.filter(plan, std::move(own), query_);
        for (Expression& conjunct : correlated) {
            std::optional<JoinKey> key = as_join_key(conjunct, outer_, set_of(plan.output));
            if (key && lifted.keys.size() < kMostKeys) {
                key->right = reference_to(add_computed_column(plan, std::move(key->right), query_), query_);
                lifted.keys.push_back(std::move(*key));
            } else {
                lifted.others.push_back(std::move(conjunct));
            }
        }
    }

    bool lift_from_join(Plan& plan, LiftedConditions& lifted) {
        Join& join = *plan.as<Join>();
        const bool is_inner = join.kind == JoinKind::kInner;
        const bool is_left_only = join.kind != JoinKind::kRight && join.kind != JoinKind::kFull &&
                                  !overlaps(columns_read(plan), outer_) &&
                                  !overlaps(outer_columns(plan.inputs[1]), outer_);
        if (!is_inner && !is_left_only) return false;
        plan.output.clear();
        for (Plan& input : plan.inputs) {
            LiftedConditions below;
            if (!lift(input, below)) return false;
            below.errors.raise_now(input);
            std::ranges::move(below.keys, std::back_inserter(lifted.keys));
            std::ranges::move(below.others, std::back_inserter(lifted.others));
            if (&input == plan.inputs.data() || !keeps_left_rows_only(join.kind)) {
                plan.output.insert(plan.output.end(), input.output.begin(), input.output.end());
            }
        }
        if (is_inner) lift_conjuncts(plan, take_conjuncts(join.condition), lifted);
        return true;
    }

    const ColumnSet& outer_;
    Query& query_;
};

}  // namespace

std::vector<ColumnId> LiftedConditions::key_columns() const {
    ColumnSet columns;
    for (const JoinKey& key : keys) columns.insert(key.right.as<ColumnRef>()->id);
    return {columns.begin(), columns.end()};
}

std::optional<Expression> LiftedConditions::condition() const {
    Conjuncts all;
    all.reserve(keys.size() + others.size());
    for (const JoinKey& key : keys) all.push_back(as_condition(key));
    all.insert(all.end(), others.begin(), others.end());
    return join_conjuncts(std::move(all));
}

std::optional<LiftedConditions> lift_correlation(Plan& plan, const ColumnSet& outer, Query& query) {
    LiftedConditions lifted;
    return Lifter(outer, query).lift(plan, lifted) ? std::optional(std::move(lifted)) : std::nullopt;
}

void group_by_keys(Plan& aggregate, const LiftedConditions& lifted) {
    std::vector<ColumnId>& groups = aggregate.as<Aggregate>()->groups;
    for (const ColumnId id : lifted.key_columns()) {
        if (contains(groups, id)) continue;
        groups.insert(groups.begin(), id);
        aggregate.output.insert(aggregate.output.begin(), id);
    }
}

}  // namespace sortie::engine
