#include "planner/binder/grouping.hpp"

#include "planner/binder/call_inputs.hpp"
#include "planner/binder/collating.hpp"
#include "planner/binder/set_calls.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/same_expression.hpp"
#include "types/functions/collated.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// Rewrites what is computed after grouping.
class GroupedRewriter {
public:
    GroupedRewriter(const QueryBlock& block, const Plan& input, const GroupBy& group_by, const Query& query)
        : block_(block), input_(set_of(input.output)), group_by_(group_by), query_(query) {}

    /// For each key in turn: the column that is grouped by, and the one that then has the key's value.
    void add_key(ColumnId group, ColumnId value) {
        const std::size_t key = values_.size();
        if (std::ranges::all_of(group_by_.sets, [&](const KeySet& set) { return set[key]; }))
            in_every_set_.insert(group);
        add_once(groups_, group);
        values_.push_back(value);
        if (const auto column = plain_column(group_by_.keys[key]); column && group != value)
            stand_ins_.emplace(*column, value);
    }

    void rewrite(Expression& expression) {
        replace_keys(expression);
        if (!stand_ins_.empty()) rename_columns(expression, stand_ins_);
        for (const ColumnId id : columns_read(expression)) {
            if (!input_.contains(id) || contains(groups_, id)) continue;
            if (!is_fixed_by_primary_key(id)) fail_ungrouped(id);
            groups_.push_back(id);
        }
    }

    /// Which key it is; their count if none.
    std::size_t key_of(const Expression& expression) const {
        return position_of(group_by_.keys, true,
                           [&](const Expression& key) { return same_expression(key, expression); });
    }

    const std::vector<ColumnId>& groups() const { return groups_; }

private:
    void replace_keys(Expression& expression) const {
        // A constant is itself, unless a grouping set may make it NULL.
        const std::size_t key =
            expression.as<Constant>() && group_by_.sets.size() == 1 ? values_.size() : key_of(expression);
        if (key < values_.size()) {
            expression = reference_to(values_[key], query_);
            return;
        }
        const bool names_collation =
            expression.as<Call>() && only_names_collation(expression.as<Call>()->function);
        for (Expression& arg : std::span(expression.args).first(names_collation ? 1 : expression.args.size()))
            replace_keys(arg);
    }

    bool is_fixed_by_primary_key(ColumnId id) const {
        return std::ranges::any_of(block_.scope.primary_keys, [&](const Scope::PrimaryKey& table) {
            return contains(table.columns, id) && std::ranges::includes(in_every_set_, set_of(table.key));
        });
    }

    [[noreturn]] void fail_ungrouped(ColumnId id) const {
        const ScopeColumn* column = block_.scope.find(id);
        const std::string name = column == nullptr
                                     ? query_.columns[id].name
                                     : column->table + (column->table.empty() ? "" : ".") + column->name;
        const auto use = block_.first_use.find(id);
        throw Error(
            sqlstate::kGroupingError,
            fmt::format(
                "column \"{}\" must appear in the GROUP BY clause or be used in an aggregate function", name),
            use == block_.first_use.end() ? std::nullopt : std::optional(use->second));
    }

    const QueryBlock& block_;
    ColumnSet input_;
    const GroupBy& group_by_;
    const Query& query_;
    std::vector<ColumnId> values_;
    /// A subquery reads a key by its column's id.
    Renaming stand_ins_;
    std::vector<ColumnId> groups_;
    ColumnSet in_every_set_;
};

void list_later_expressions(QueryBlock& block, std::vector<Expression*>& list) {
    const auto add = [&](std::vector<Expression>& values) {
        for (Expression& value : values) list.push_back(&value);
    };
    for (PendingWindow& window : block.windows) {
        add(window.function.args);
        add(window.partition);
        for (SortValue& key : window.order) list.push_back(&key.value);
        for (SortValue& key : window.function.order) list.push_back(&key.value);
        if (window.function.filter) list.push_back(&*window.function.filter);
    }
    for (PendingSetCall& call : block.set_calls) add(call.args);
    for (PendingCall& pending : block.aggregates) {
        if (pending.call.fraction) list.push_back(&*pending.call.fraction);
    }
}

/// Where unequal bytes may be equal texts, a group shows any one of its own.
ColumnId add_representative(const Expression& key, QueryBlock& block, Query& query) {
    PendingCall& call =
        block.aggregates.emplace_back(PendingCall{0, {AggregateKind::kAnyValue, key.type}, {key}});
    call.collation = collation_of(key, query);
    add_result_column(call, query);
    return call.id;
}

void compute_groupings(Plan& plan, const QueryBlock& block, const GroupedRewriter& rewriter,
                       std::span<const ColumnId> keys, const GroupingSets& sets, Query& query) {
    std::vector<Expression> values;
    for (const PendingGrouping& grouping : block.groupings) {
        std::vector<ColumnId> own;
        for (const Expression& arg : grouping.args) {
            if (rewriter.key_of(arg) == keys.size())
                fail_at(grouping.position, sqlstate::kGroupingError,
                        "arguments to GROUPING must be grouping expressions of the associated query level");
            own.push_back(keys[rewriter.key_of(arg)]);
        }
        values.push_back(sets.grouping_of(own));
    }
    add_computed_columns(plan, std::move(values), query);
    std::ranges::transform(block.groupings, plan.output.end() - std::ssize(block.groupings),
                           &PendingGrouping::id);
}

}  // namespace

void add_aggregate(Plan& plan, QueryBlock& block, GroupBy group_by, std::vector<Expression*> above,
                   Query& query, const Interrupt& interrupt) {
    const ColumnSet keys_read = columns_read(group_by.keys);
    add_set_calls(plan, block, &keys_read, query, interrupt);

    GroupedRewriter rewriter(block, plan, group_by, query);
    Projection projection(plan, query, interrupt);
    for (PendingCall& pending : block.aggregates) compute_filter(pending, plan, projection, query);
    projection.apply();
    std::vector<ColumnId> keys;
    for (const Expression& key : group_by.keys) {
        const bool is_loose = has_loose_equality(key, query);
        if (is_loose && group_by.sets.size() > 1)
            fail(sqlstate::kFeatureNotSupported,
                 "grouping sets under a nondeterministic collation are not supported");
        keys.push_back(projection.column_for(equality_key(key, query)));
        rewriter.add_key(keys.back(), is_loose ? add_representative(key, block, query) : keys.back());
    }
    for (PendingCall& pending : block.aggregates) compute_arguments(pending, projection);
    projection.apply();

    const GroupingSets sets(group_by.sets, keys, query);
    list_later_expressions(block, above);
    for (Expression* expression : above) {
        rewriter.rewrite(*expression);
        if (!sets.masked().empty()) rename_columns(*expression, sets.masked());
    }
    for (Expression& argument : block.direct_arguments) {
        rewriter.rewrite(argument);
        if (std::ranges::any_of(columns_read(argument),
                                [&](ColumnId id) { return sets.masked().contains(id); }))
            fail(sqlstate::kFeatureNotSupported,
                 "a hypothetical row that reads a key of a grouping set is not supported");
    }

    Aggregate aggregate{rewriter.groups()};
    for (PendingCall& pending : block.aggregates) aggregate.calls.push_back(std::move(pending.call));
    put_above(plan, std::move(aggregate));
    plan.output = rewriter.groups();
    for (const PendingCall& pending : block.aggregates) plan.output.push_back(pending.id);
    sets.apply(plan);
    if (!block.groupings.empty()) compute_groupings(plan, block, rewriter, keys, sets, query);
}

}  // namespace sortie::engine
