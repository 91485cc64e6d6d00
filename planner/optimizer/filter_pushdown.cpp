#include "planner/optimizer/filter_pushdown.hpp"

#include <algorithm>

#include "planner/optimizer/join_order.hpp"

namespace sortie::engine {
namespace {

// Passing a Project copies its expressions into the condition; through many, that could be exponential.
constexpr std::size_t kLargestInlinedCondition = 64;

/// Removes and returns the conjuncts for which `test` holds. A volatile one never moves.
template <class Test>
Conjuncts take_if(Conjuncts& conjuncts, const Test& test) {
    Conjuncts taken;
    Conjuncts kept;
    for (Expression& conjunct : conjuncts) {
        (!is_volatile(conjunct) && test(conjunct) ? taken : kept).push_back(std::move(conjunct));
    }
    conjuncts = std::move(kept);
    return taken;
}

/// Takes the conjuncts that read nothing of `all` but `allowed`.
Conjuncts take_within(Conjuncts& conjuncts, std::span<const ColumnId> allowed,
                      std::span<const ColumnId> all) {
    if (conjuncts.empty()) return {};
    ColumnSet forbidden = set_of(all);
    for (const ColumnId id : allowed) forbidden.erase(id);
    return take_if(conjuncts,
                   [&](const Expression& conjunct) { return !overlaps(columns_read(conjunct), forbidden); });
}

bool rejects_null_rows(const Conjuncts& conjuncts, const Plan& side) {
    const ColumnSet columns = set_of(side.output);
    return std::ranges::any_of(conjuncts, [&](const Expression& conjunct) {
        return is_null_with(meaning_of(conjunct) == Meaning::kIsNotNull ? conjunct.args[0] : conjunct,
                            columns);
    });
}

bool is_inner_join(const Plan& plan) { return plan.as<Join>() && plan.as<Join>()->kind == JoinKind::kInner; }

class Pushdown {
public:
    Pushdown(Query& query, Estimator& estimator, PlanningMeter& meter)
        : query_(query), estimator_(estimator), meter_(meter) {}

    /// Filters the plan by the conjuncts. They keep their order, so one that guards another still does.
    void push(Plan& plan, Conjuncts conjuncts) {
        meter_.interrupt().check();
        if (auto* filter = plan.as<Filter>()) {
            Conjuncts all;
            split_conjuncts(std::move(filter->condition), all);
            std::ranges::move(conjuncts, std::back_inserter(all));
            remove_top(plan);
            return push(plan, std::move(all));
        }
        if (plan.as<Join>()) {
            narrow_join_kind(plan, conjuncts);
            if (is_inner_join(plan)) return push_into_inner_joins(plan, std::move(conjuncts));
            push_into_outer_join(plan, conjuncts);
        } else if (plan.as<Append>()) {
            push_into_append(plan, conjuncts);
        } else if (!plan.inputs.empty()) {
            push(plan.inputs[0], take_passing(plan, conjuncts));
        }
        filter_by(plan, std::move(conjuncts));
    }

private:
    /// The conjuncts that mean the same below a node with one input.
    static Conjuncts take_passing(const Plan& plan, Conjuncts& conjuncts) {
        if (conjuncts.empty() || plan.as<Limit>()) return {};
        if (plan.as<Sort>()) return std::exchange(conjuncts, {});
        if (const auto* window = plan.as<Window>())
            return take_within(conjuncts, window->partition, plan.output);
        if (const auto* unique = plan.as<Unique>()) return take_within(conjuncts, unique->keys, plan.output);
        if (const auto* aggregate = plan.as<Aggregate>()) {
            return aggregate->groups.empty() ? Conjuncts()
                                             : take_within(conjuncts, aggregate->groups, plan.output);
        }
        return take_inlined(conjuncts, definitions_of(plan));
    }

    static Conjuncts take_inlined(Conjuncts& conjuncts, const Substitutions& definitions) {
        bool is_blocked = false;
        return take_if(conjuncts, [&](Expression& conjunct) {
            const std::size_t most_parts = std::max(count_parts(conjunct), kLargestInlinedCondition);
            if (!fit_after_substitution({&conjunct, 1}, definitions, most_parts)) {
                is_blocked = true;
                return false;
            }
            Expression inlined = conjunct;
            substitute(inlined, definitions);
            const bool can_move = !has_subquery(inlined) && !is_volatile(inlined);
            // What follows a conjunct that stays may rely on it, unless it cannot fail.
            is_blocked = is_blocked || !can_move;
            if (!can_move || (is_blocked && can_fail(inlined))) return false;
            conjunct = std::move(inlined);
            return true;
        });
    }

    void push_into_append(Plan& plan, Conjuncts& conjuncts) {
        const Conjuncts passing =
            take_if(conjuncts, [](const Expression& conjunct) { return !has_subquery(conjunct); });
        for (Plan& input : plan.inputs) {
            Substitutions renamed;
            for (std::size_t i = 0; i < plan.output.size() && !passing.empty(); ++i) {
                renamed.emplace(plan.output[i], reference_to(input.output[i], query_));
            }
            for (const Expression& conjunct : passing)
                meter_.charge(count_parts(conjunct) * sizeof(Expression));
            Conjuncts own = passing;
            for (Expression& conjunct : own) substitute(conjunct, renamed);
            push(input, std::move(own));
        }
    }

    /// An outer join whose NULL-padded rows are all filtered out need not make them.
    static void narrow_join_kind(Plan& plan, const Conjuncts& conjuncts) {
        JoinKind& kind = plan.as<Join>()->kind;
        if (kind == JoinKind::kInner || keeps_left_rows_only(kind)) return;
        const bool keeps_left = kind != JoinKind::kRight && !rejects_null_rows(conjuncts, plan.inputs[1]);
        const bool keeps_right = kind != JoinKind::kLeft && !rejects_null_rows(conjuncts, plan.inputs[0]);
        kind = keeps_left ? (keeps_right ? JoinKind::kFull : JoinKind::kLeft)
                          : (keeps_right ? JoinKind::kRight : JoinKind::kInner);
    }

    void push_into_outer_join(Plan& plan, Conjuncts& conjuncts) {
        Join& join = *plan.as<Join>();
        std::vector<ColumnId> all = plan.inputs[0].output;
        all.insert(all.end(), plan.inputs[1].output.begin(), plan.inputs[1].output.end());
        Conjuncts on = take_conjuncts(join.condition);
        // WHERE may filter the side whose rows are all kept, and ON the other.
        const std::size_t kept_side = join.kind == JoinKind::kRight ? 1 : 0;
        for (const std::size_t side : {0U, 1U}) {
            Plan& input = plan.inputs[side];
            push(input, join.kind == JoinKind::kFull
                            ? Conjuncts()
                            : take_within(side == kept_side ? conjuncts : on, input.output, all));
        }
        join.condition = join_conjuncts(std::move(on));
    }

    static void flatten_inner_joins(Plan plan, std::vector<Plan>& relations, Conjuncts& conjuncts) {
        if (!is_inner_join(plan)) return relations.push_back(std::move(plan));
        for (Plan& input : plan.inputs) flatten_inner_joins(std::move(input), relations, conjuncts);
        std::ranges::move(take_conjuncts(plan.as<Join>()->condition), std::back_inserter(conjuncts));
    }

    void push_into_inner_joins(Plan& plan, Conjuncts above) {
        const std::vector<ColumnId> output = plan.output;
        std::vector<Plan> relations;
        Conjuncts conjuncts;
        flatten_inner_joins(std::move(plan), relations, conjuncts);
        std::ranges::move(above, std::back_inserter(conjuncts));
        for (Plan& relation : relations) {
            push(relation, take_within(conjuncts, relation.output, output));
            estimator_.estimate_tree(relation);
        }
        // Subqueries stay in a Filter, where they can become joins themselves.
        Conjuncts joining =
            take_if(conjuncts, [](const Expression& conjunct) { return !has_subquery(conjunct); });
        plan = order_joins(std::move(relations), std::move(joining), estimator_);
        plan.output = output;
        filter_by(plan, std::move(conjuncts));
    }

    Query& query_;
    Estimator& estimator_;
    PlanningMeter& meter_;
};

}  // namespace

void push_filters_down(Plan& plan, Query& query, Estimator& estimator, PlanningMeter& meter) {
    Pushdown(query, estimator, meter).push(plan, {});
}

}  // namespace sortie::engine
