#include "planner/optimizer/dependent_join.hpp"

#include "planner/optimizer/scalar_results.hpp"
#include "planner/plan/aggregate_order.hpp"
#include "planner/plan/renaming.hpp"

namespace sortie::engine {
namespace {

using Keys = std::vector<ColumnId>;

template <class T>
void prepend(std::vector<T>& items, const std::vector<T>& first) {
    items.insert(items.begin(), first.begin(), first.end());
}

Ordering ascending(const Keys& keys) {
    Ordering order;
    for (const ColumnId id : keys) order.push_back({id, {}});
    return order;
}

class DependentJoin {
public:
    DependentJoin(const Domain& domain, Query& query)
        : domain_(domain), outer_(set_of(domain.columns())), query_(query) {}

    /// With `keeps_order`, each value's rows come in the order in which they would have come alone.
    Keys rewrite(Plan& plan, bool keeps_order) {
        if (!depends(plan)) return pair_with_values(plan, keeps_order);
        if (plan.as<Join>()) return rewrite_join(plan);
        if (plan.as<Append>()) return rewrite_append(plan);

        const auto* aggregate = plan.as<Aggregate>();
        const bool shows_order =
            aggregate ? shows_input_order(*aggregate)
                      : plan.as<Limit>() || plan.as<Unique>() || (keeps_order && !plan.as<Sort>());
        Keys keys = rewrite(plan.inputs[0], shows_order);
        read_keys(plan, keys);
        prepend(plan.output, keys);
        if (plan.as<Project>()) {
            for (auto id = keys.rbegin(); id != keys.rend(); ++id)
                prepend(plan.as<Project>()->expressions, {reference_to(*id, query_)});
        } else if (aggregate) {
            return rewrite_aggregate(plan, keys);
        } else {
            rewrite_plain_node(plan, keys);
        }
        return keys;
    }

private:
    bool depends(const Plan& plan) const { return overlaps(outer_columns(plan), outer_); }

    void read_keys(Plan& plan, const Keys& keys) const {
        const Renaming renaming = renaming_of(domain_.columns(), keys);
        for_each_expression(plan, [&](Expression& expression) { rename_columns(expression, renaming); });
    }

    /// A condition above will make this a proper join.
    Keys pair_with_values(Plan& plan, bool keeps_order) {
        const std::optional<ColumnId> number =
            keeps_order ? std::optional(number_rows(plan, query_)) : std::nullopt;
        Plan values = domain_.read();
        Keys keys = values.output;
        join_with(plan, std::move(values), {});
        if (!number) return keys;
        Ordering order = ascending(keys);
        order.push_back({*number, {}});
        put_above(plan, Sort{std::move(order)});
        return keys;
    }

    /// For those that pass on their input's columns.
    void rewrite_plain_node(Plan& plan, const Keys& keys) {
        follow_input(plan);
        if (auto* filter = plan.as<Filter>()) filter->is_pinned = true;
        if (auto* sort = plan.as<Sort>()) prepend(sort->keys, ascending(keys));
        if (auto* unique = plan.as<Unique>()) prepend(unique->keys, keys);
        if (auto* window = plan.as<Window>()) prepend(window->partition, keys);
        if (plan.as<Limit>()) rewrite_limit(plan, keys);
    }

    void rewrite_limit(Plan& plan, const Keys& keys) {
        const Limit limit = std::move(*plan.as<Limit>());
        remove_top(plan);
        const ColumnId number = number_rows(plan, query_, keys);
        Window& window = *plan.as<Window>();
        if (const auto* sort = plan.inputs[0].as<Sort>()) {
            window.order.assign(sort->keys.begin() + std::ssize(keys), sort->keys.end());
            remove_top(plan.inputs[0]);
        }
        if (!limit.ties.empty()) window.calls[0].kind = WindowKind::kRank;
        Conjuncts within{
            predicate_call(Meaning::kLessOrEqual, {reference_to(number, query_), last_row_of(limit)})};
        if (limit.offset) {
            const Limit skipped{integer_constant(TypeId::kBigint, 0), limit.offset};
            within.push_back(
                predicate_call(Meaning::kGreater, {reference_to(number, query_), last_row_of(skipped)}));
        }
        filter_by(plan, std::move(within));
    }

    Keys rewrite_aggregate(Plan& plan, const Keys& keys) {
        Aggregate& aggregate = *plan.as<Aggregate>();
        const bool has_one_row = aggregate.groups.empty();
        prepend(aggregate.groups, keys);
        if (!has_one_row) return keys;

        // A value that has no rows still gets its one.
        std::vector<ColumnId> output(plan.output.begin() + std::ssize(keys), plan.output.end());
        Project results;
        for (ColumnId& id : std::span(plan.output).subspan(keys.size()))
            results.expressions.push_back(
                reference_to(id = query_.add_column("", query_.columns[id].type), query_));
        const Substitutions missing = results_of_missing_groups(plan, query_);
        for (Expression& result : results.expressions) substitute(result, missing);
        Plan groups = std::exchange(plan, domain_.read());
        Keys all = plan.output;
        join_with(plan, std::move(groups), {JoinKind::kLeft, join_conjuncts(same_values(all, keys, query_))});
        put_above(plan, std::move(results));
        plan.output = std::move(output);
        pass_through(plan, set_of(all), query_);
        return all;
    }

    Keys rewrite_append(Plan& plan) {
        for (Plan& input : plan.inputs) {
            std::vector<ColumnId> columns = input.output;
            prepend(columns, rewrite(input, false));
            project_to(input, columns, query_);
        }
        Keys keys;
        for (const ColumnId id : domain_.columns())
            keys.push_back(query_.add_column("", query_.columns[id].type));
        prepend(plan.output, keys);
        return keys;
    }

    Keys rewrite_join(Plan& plan) {
        Join& join = *plan.as<Join>();
        // A side whose rows may be output alone needs the values, whether it reads them or not.
        const bool is_inner = join.kind == JoinKind::kInner;
        const bool needs_right =
            depends(plan.inputs[1]) || join.kind == JoinKind::kRight || join.kind == JoinKind::kFull;
        const bool needs_left =
            depends(plan.inputs[0]) || !needs_right || (!is_inner && join.kind != JoinKind::kRight);
        const Keys left = needs_left ? rewrite(plan.inputs[0], false) : Keys();
        const Keys right = needs_right ? rewrite(plan.inputs[1], false) : Keys();
        Keys keys = needs_left && join.kind != JoinKind::kRight ? left : right;

        read_keys(plan, keys);
        Conjuncts conjuncts = needs_left && needs_right ? same_values(left, right, query_) : Conjuncts();
        std::ranges::move(take_conjuncts(join.condition), std::back_inserter(conjuncts));
        join.condition = join_conjuncts(std::move(conjuncts));
        follow_both_inputs(plan);
        if (join.kind != JoinKind::kFull) return keys;

        std::vector<Expression> either;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            either.push_back({query_.columns[left[i]].type,
                              Coalesce{},
                              {reference_to(left[i], query_), reference_to(right[i], query_)}});
        }
        return add_computed_columns(plan, std::move(either), query_);
    }

    const Domain& domain_;
    ColumnSet outer_;
    Query& query_;
};

}  // namespace

bool can_run_for_all(const Plan& subquery, const ColumnSet& outer) {
    constexpr std::size_t kMostNodes = 100;  // each may need its own copy of the values
    std::size_t nodes = 0;
    return !any_node(subquery, [&](const Plan& node) {
        if (++nodes > kMostNodes) return true;
        const auto* limit = node.as<Limit>();
        if (limit && !limit->ties.empty() &&
            (limit->offset || !node.inputs[0].as<Sort>() || overlaps(columns_read(node), outer)))
            return true;
        if (node.as<RecursiveUnion>()) return overlaps(outer_columns(node), outer);
        return (node.inputs.empty() || node.as<Window>()) && overlaps(columns_read(node), outer);
    });
}

std::vector<ColumnId> run_for_all(Plan& subquery, const Domain& domain, Query& query) {
    return DependentJoin(domain, query).rewrite(subquery, false);
}

}  // namespace sortie::engine
