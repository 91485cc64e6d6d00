#include "planner/plan/traversal.hpp"

#include <algorithm>

#include "planner/plan/node_expressions.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

bool calls_volatile_function(const Expression& part) {
    return part.as<Call>() && part.as<Call>()->function->volatility == Volatility::kVolatile;
}

void visit_subqueries(const Expression& expression, const std::function<void(const Plan&)>& visit) {
    if (const auto* subquery = expression.as<Subquery>()) visit(*subquery->plan);
    for (const Expression& arg : expression.args) visit_subqueries(arg, visit);
}

void add_keys(ColumnSet& columns, const Ordering& keys) {
    for (const SortKey& key : keys) columns.insert(key.column);
}

void add_call(ColumnSet& columns, const AggregateCall& call) {
    columns.insert(call.args.begin(), call.args.end());
    if (call.filter) columns.insert(*call.filter);
    add_keys(columns, call.order);
}

void remove_columns(ColumnSet& columns, std::span<const ColumnId> removed) {
    for (const ColumnId id : removed) columns.erase(id);
}

void add_columns_read(const Expression& expression, ColumnSet& columns) {
    if (const auto* column = expression.as<ColumnRef>()) return static_cast<void>(columns.insert(column->id));
    const auto* let = expression.as<Let>();
    const auto* subquery = expression.as<Subquery>();
    // The columns that these two supply are read nowhere else.
    for (const Expression& arg : expression.args) add_columns_read(arg, columns);
    if (let) columns.erase(let->id);
    if (!subquery) return;
    remove_columns(columns, subquery->plan->output);
    for (const ColumnId id : outer_columns(*subquery->plan)) columns.insert(id);
}

}  // namespace

std::vector<std::size_t> positions_of(std::span<const ColumnId> columns, std::span<const ColumnId> ids) {
    std::vector<std::size_t> positions;
    positions.reserve(ids.size());
    for (const ColumnId id : ids) positions.push_back(position_of(columns, id));
    return positions;
}

std::vector<ColumnId> columns_of(const Ordering& keys) {
    std::vector<ColumnId> columns;
    columns.reserve(keys.size());
    for (const SortKey& key : keys) columns.push_back(key.column);
    return columns;
}

std::optional<ColumnId> column_of_field(std::span<const ColumnId> output, std::span<const std::size_t> fields,
                                        std::size_t field) {
    const std::size_t position = position_of(fields, field);
    return position < fields.size() ? std::optional(output[position]) : std::nullopt;
}

bool reads_anything(const Values& values) {
    const auto reads = [](const Expression& part) {
        return part.as<ColumnRef>() || part.as<Subquery>() || calls_volatile_function(part);
    };
    return std::ranges::any_of(*values.rows, [&](const std::vector<Expression>& row) {
        return std::ranges::any_of(
            row, [&](const Expression& cell) { return !cell.as<Constant>() && any_part(cell, reads); });
    });
}

void for_each_expression(Plan& plan, const std::function<void(Expression&)>& visit) {
    std::visit([&](auto& node) { visit_expressions(node, visit); }, plan.node);
}

void for_each_expression(const Plan& plan, const std::function<void(const Expression&)>& visit) {
    std::visit([&](const auto& node) { visit_expressions(node, visit); }, plan.node);
}

void for_each_subquery(const Plan& plan, const std::function<void(const Plan&)>& visit) {
    for_each_expression(plan, [&](const Expression& expression) { visit_subqueries(expression, visit); });
}

bool any_node(const Plan& plan, const std::function<bool(const Plan&)>& test) {
    return test(plan) ||
           std::ranges::any_of(plan.inputs, [&](const Plan& input) { return any_node(input, test); });
}

std::size_t count_added_columns(const Plan& plan) {
    if (const auto* window = plan.as<Window>()) return window->calls.size();
    if (const auto* set = plan.as<ProjectSet>()) return set->calls.size() + set->with_ordinality;
    return plan.as<Lateral>() ? plan.as<Lateral>()->rows.as<Subquery>()->plan->output.size() : 0;
}

bool any_own_expression(const Plan& plan, bool (*test)(const Expression&)) {
    bool found = false;
    for_each_expression(plan, [&](const Expression& expression) { found = found || test(expression); });
    return found;
}

bool has_own_subquery(const Plan& plan) { return any_own_expression(plan, has_subquery); }

bool any_part(const Expression& expression, const std::function<bool(const Expression&)>& test) {
    return test(expression) ||
           std::ranges::any_of(expression.args, [&](const Expression& arg) { return any_part(arg, test); });
}

bool has_subquery(const Expression& expression) {
    return any_part(expression, [](const Expression& part) { return part.as<Subquery>() != nullptr; });
}

bool is_volatile(const Expression& expression) {
    return any_part(expression, [](const Expression& part) {
        return calls_volatile_function(part) ||
               (part.as<Subquery>() && is_volatile(*part.as<Subquery>()->plan));
    });
}

bool is_volatile(const Plan& plan) {
    bool found = std::ranges::any_of(plan.inputs, [](const Plan& input) { return is_volatile(input); });
    for_each_expression(plan,
                        [&](const Expression& expression) { found = found || is_volatile(expression); });
    return found;
}

bool must_run_once(const Plan& plan) { return is_volatile(plan) && outer_columns(plan).empty(); }

std::size_t count_parts(const Expression& expression) {
    std::size_t count = 1;
    for (const Expression& arg : expression.args) count += count_parts(arg);
    return count;
}

ColumnSet columns_read(const Expression& expression) {
    ColumnSet columns;
    add_columns_read(expression, columns);
    return columns;
}

ColumnSet columns_read(std::span<const Expression> expressions) {
    ColumnSet columns;
    for (const Expression& expression : expressions) columns.merge(columns_read(expression));
    return columns;
}

ColumnSet columns_read(const Plan& plan) {
    ColumnSet columns;
    for_each_expression(plan, [&](const Expression& expression) { add_columns_read(expression, columns); });
    if (const auto* aggregate = plan.as<Aggregate>()) {
        columns.merge(set_of(aggregate->groups));
        for (const AggregateCall& call : aggregate->calls) add_call(columns, call);
    } else if (const auto* window = plan.as<Window>()) {
        columns.merge(set_of(window->partition));
        add_keys(columns, window->order);
        for (const WindowCall& call : window->calls) {
            add_call(columns, call.call);
            for (const FrameBound* bound : {&call.frame.start, &call.frame.end}) {
                if (bound->moved_key) columns.insert(*bound->moved_key);
            }
        }
    } else if (const auto* sort = plan.as<Sort>()) {
        add_keys(columns, sort->keys);
    } else if (const auto* limit = plan.as<Limit>()) {
        columns.merge(set_of(limit->ties));
    } else if (const auto* unique = plan.as<Unique>()) {
        columns.merge(set_of(unique->keys));
    } else if (const auto* join = plan.as<Join>()) {
        add_keys(columns, join->nearest);
    } else if (const auto* set = plan.as<ProjectSet>()) {
        for (const SetCall& call : set->calls) columns.merge(set_of(call.args));
    } else if (const auto* scan = plan.as<WorkTableScan>()) {
        columns.insert(scan->id);
    }
    return columns;
}

ColumnSet outer_columns(const Plan& plan) {
    ColumnSet columns = columns_read(plan);
    for (const Plan& input : plan.inputs) remove_columns(columns, input.output);
    for (const Plan& input : plan.inputs) {
        for (const ColumnId id : outer_columns(input)) columns.insert(id);
    }
    if (const auto* recursion = plan.as<RecursiveUnion>()) columns.erase(recursion->id);
    return columns;
}

}  // namespace sortie::engine
