// One walk down the plan, which carries a list of conjuncts. A Filter dissolves into the list. Any other node
// passes down those that mean the same below it, and the rest become a Filter above it.
//
// A tree of inner joins is taken as a whole: each of its inputs gets the conjuncts that read only that input,
// and each other conjunct goes to the first join that has all its columns.

#include "planner/optimizer/filter_pushdown.hpp"

#include <algorithm>

#include "planner/optimizer/carried_tests.hpp"
#include "planner/optimizer/disjunctions.hpp"
#include "planner/optimizer/outer_joins.hpp"
#include "planner/optimizer/year_ranges.hpp"
#include "planner/plan/fallibility.hpp"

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

void append(Conjuncts& conjuncts, Conjuncts more) { std::ranges::move(more, std::back_inserter(conjuncts)); }

Conjuncts take_factored(std::optional<Expression>& condition) {
    Conjuncts conjuncts;
    if (condition) factor_conjuncts(*std::exchange(condition, std::nullopt), conjuncts);
    return conjuncts;
}

bool is_inner_join(const Plan& plan) {
    return plan.as<Join>() && plan.as<Join>()->kind == JoinKind::kInner && plan.as<Join>()->nearest.empty();
}

class Pushdown {
public:
    Pushdown(Query& query, Estimator& estimator, PlanningMeter& meter)
        : query_(query), estimator_(estimator), meter_(meter) {}

    /// Filters the plan by the conjuncts. They keep their order, so one that guards another still does.
    void push(Plan& plan, Conjuncts conjuncts) {
        meter_.interrupt().check();
        if (plan.as<Filter>()) return push_filter(plan, std::move(conjuncts));
        if (plan.as<Join>()) {
            narrow_outer_joins(plan, conjuncts);
            if (is_inner_join(plan)) return push_into_inner_joins(plan, std::move(conjuncts));
            push_into_outer_join(plan, conjuncts);
        } else if (plan.as<Append>()) {
            push_into_append(plan, conjuncts);
        } else if (plan.as<RecursiveUnion>()) {
            for (Plan& input : plan.inputs) push(input, {});
        } else if (!plan.inputs.empty()) {
            push(plan.inputs[0], take_passing(plan, conjuncts));
        } else {
            turn_years_into_ranges(conjuncts);
        }
        filter_by(plan, std::move(conjuncts));
    }

private:
    void push_filter(Plan& plan, Conjuncts above) {
        const bool is_pinned = plan.as<Filter>()->is_pinned;
        Conjuncts all;
        factor_conjuncts(std::move(plan.as<Filter>()->condition), all);
        append(all, std::move(above));
        remove_top(plan);
        if (!is_pinned) return push(plan, std::move(all));
        push(plan, take_if(all, [](const Expression& own) {
                 return !can_fail(own) || (may_be_join_key(own) && !has_subquery(own));
             }));
        filter_by(plan, std::move(all));
    }

    /// The conjuncts that mean the same below a node with one input.
    static Conjuncts take_passing(const Plan& plan, Conjuncts& conjuncts) {
        if (conjuncts.empty() || plan.as<Limit>()) return {};
        if (plan.as<Sort>()) return std::exchange(conjuncts, {});
        if (plan.as<ProjectSet>() || plan.as<Lateral>())
            return take_within(conjuncts, plan.inputs[0].output, plan.output);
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
            // A subquery that reads no column may move along with its conjunct, but none may be copied into
            // it.
            const bool gains_subquery =
                has_subquery(inlined) && std::ranges::any_of(columns_read(conjunct), [&](ColumnId id) {
                    return definitions.contains(id) && has_subquery(definitions.find(id)->second);
                });
            const bool can_move = !has_varying_subquery(inlined) && !gains_subquery && !is_volatile(inlined);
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

    void push_into_outer_join(Plan& plan, Conjuncts& conjuncts) {
        Join& join = *plan.as<Join>();
        Conjuncts on = take_factored(join.condition);
        if (join.kind == JoinKind::kFull) {
            for (Plan& input : plan.inputs) push(input, {});
        } else {
            // WHERE may filter the side whose rows are all kept, and ON the other.
            Plan& kept = plan.inputs[join.kind == JoinKind::kRight];
            Plan& other = plan.inputs[join.kind != JoinKind::kRight];
            std::vector<ColumnId> all = kept.output;
            all.insert(all.end(), other.output.begin(), other.output.end());
            Conjuncts for_kept = take_within(conjuncts, kept.output, all);
            Conjuncts for_other = take_within(on, other.output, all);
            narrow_outer_joins(other, on);

            Conjuncts known = for_kept;
            find_known_tests(kept, known);
            append(for_other, carry_tests(known, on, set_of(other.output)));
            append(for_other, implied_filters(on, set_of(other.output), set_of(all)));
            append(for_kept, implied_filters(conjuncts, set_of(kept.output), set_of(all)));
            push(kept, std::move(for_kept));
            push(other, std::move(for_other));
        }
        join.condition = join_conjuncts(std::move(on));
    }

    static void flatten_inner_joins(Plan plan, std::vector<Plan>& relations, Conjuncts& conjuncts) {
        if (!is_inner_join(plan)) return relations.push_back(std::move(plan));
        Conjuncts on = take_factored(plan.as<Join>()->condition);
        for (Plan& input : plan.inputs) {
            narrow_outer_joins(input, on);
            flatten_inner_joins(std::move(input), relations, conjuncts);
        }
        append(conjuncts, std::move(on));
    }

    void push_into_inner_joins(Plan& plan, Conjuncts above) {
        const std::vector<ColumnId> output = plan.output;
        std::vector<Plan> relations;
        Conjuncts conjuncts;
        flatten_inner_joins(std::move(plan), relations, conjuncts);
        append(conjuncts, std::move(above));
        std::vector<ColumnId> all;
        for (const Plan& relation : relations)
            all.insert(all.end(), relation.output.begin(), relation.output.end());
        const ColumnSet joined = set_of(all);
        append(conjuncts, carried_among(relations, conjuncts, joined));

        Conjuncts with_subqueries = take_if(conjuncts, has_varying_subquery);
        for (Plan& relation : relations) {
            Conjuncts own = take_within(conjuncts, relation.output, all);
            append(own, implied_filters(conjuncts, set_of(relation.output), joined));
            push(relation, std::move(own));
        }
        Conjuncts joining = take_if(conjuncts, [](const Expression&) { return true; });
        if (!with_subqueries.empty()) place_subqueries(with_subqueries, relations, joining, all);
        plan = join_in_turn(std::move(relations), std::move(joining));
        plan.output = output;
        append(with_subqueries, std::move(conjuncts));
        filter_by(plan, std::move(with_subqueries));
    }

    static Conjuncts carried_among(std::span<const Plan> relations, const Conjuncts& conjuncts,
                                   const ColumnSet& joined) {
        Conjuncts known = conjuncts;
        for (const Plan& relation : relations) find_known_tests(relation, known);
        return carry_tests(known, conjuncts, joined);
    }

    /// A subquery goes where it has the fewest outer rows: on its own relation, or after all the joins.
    void place_subqueries(Conjuncts& conjuncts, std::span<Plan> relations, const Conjuncts& joining,
                          std::span<const ColumnId> all) {
        estimator_.look_closer();
        double joined_rows = 1;
        for (Plan& relation : relations) {
            estimator_.estimate_tree(relation);
            joined_rows *= relation.estimate.rows;
        }
        joined_rows *= estimator_.selectivity(joining);
        for (Plan& relation : relations) {
            if (relation.estimate.rows <= 2 * joined_rows)
                filter_by(relation, take_within(conjuncts, relation.output, all));
        }
    }

    /// Their order is chosen later.
    static Plan join_in_turn(std::vector<Plan> relations, Conjuncts conjuncts) {
        std::map<ColumnId, std::size_t> relation_of;
        for (std::size_t i = 0; i < relations.size(); ++i) {
            for (const ColumnId id : relations[i].output) relation_of[id] = i;
        }
        std::vector<Conjuncts> ready(relations.size());
        for (Expression& conjunct : conjuncts) {
            std::size_t last = 1;
            for (const ColumnId id : columns_read(conjunct)) last = std::max(last, relation_of[id]);
            ready[last].push_back(std::move(conjunct));
        }
        for (std::size_t i = 1; i < relations.size(); ++i)
            join_with(relations[0], std::move(relations[i]),
                      {JoinKind::kInner, join_conjuncts(std::move(ready[i]))});
        return std::move(relations[0]);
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
