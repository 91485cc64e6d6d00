#include "planner/plan/traversal.hpp"

#include <algorithm>

#include "types/positions.hpp"

namespace sortie::engine {
namespace {

bool calls_volatile_function(const Expression& part) {
    return part.as<Call>() && part.as<Call>()->function->volatility == Volatility::kVolatile;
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

template <class AnyPlan, class Visit>
void visit_expressions(AnyPlan& plan, const Visit& visit) {
    const auto visit_each = [&](auto& expressions) { std::ranges::for_each(expressions, std::cref(visit)); };
    const auto visit_optional = [&](auto& expression) {
        if (expression) visit(*expression);
    };
    if (auto* scan = plan.template as<Scan>(); scan && scan->access) {
        visit_each(scan->access->equal);
        if (scan->access->lower) visit(scan->access->lower->value);
        if (scan->access->upper) visit(scan->access->upper->value);
    } else if (auto* source = plan.template as<SourceScan>()) {
        visit_each(source->args);
    } else if (auto* filter = plan.template as<Filter>()) {
        visit(filter->condition);
    } else if (auto* project = plan.template as<Project>()) {
        visit_each(project->expressions);
    } else if (auto* join = plan.template as<Join>()) {
        visit_optional(join->condition);
        visit_optional(join->mark_test);
        for (auto& key : join->keys) {
            visit(key.left);
            visit(key.right);
        }
    } else if (auto* aggregate = plan.template as<Aggregate>()) {
        for (auto& call : aggregate->calls) visit_optional(call.fraction);
    } else if (auto* window = plan.template as<Window>()) {
        for (auto& call : window->calls) {
            visit_optional(call.frame.start.offset);
            visit_optional(call.frame.end.offset);
        }
    } else if (auto* limit = plan.template as<Limit>()) {
        visit_optional(limit->count);
        visit_optional(limit->offset);
    }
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

}  // namespace

bool overlaps(const ColumnSet& a, const ColumnSet& b) {
    return std::ranges::any_of(a, [&](ColumnId id) { return b.contains(id); });
}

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

std::optional<ColumnId> column_of_field(const Plan& scan, std::span<const std::size_t> fields,
                                        std::size_t field) {
    const std::size_t position = position_of(fields, field);
    return position < fields.size() ? std::optional(scan.output[position]) : std::nullopt;
}

void for_each_expression(Plan& plan, const std::function<void(Expression&)>& visit) {
    visit_expressions(plan, visit);
    if (auto* values = plan.as<Values>(); values && reads_anything(*values)) {
        auto rows = std::make_shared<std::vector<std::vector<Expression>>>(*values->rows);
        for (auto& row : *rows) std::ranges::for_each(row, std::cref(visit));
        values->rows = std::move(rows);
    }
}

void for_each_expression(const Plan& plan, const std::function<void(const Expression&)>& visit) {
    visit_expressions(plan, visit);
    if (const auto* values = plan.as<Values>(); values && reads_anything(*values)) {
        for (const auto& row : *values->rows) std::ranges::for_each(row, std::cref(visit));
    }
}

void for_each_subquery(const Plan& plan, const std::function<void(const Plan&)>& visit) {
    for_each_expression(plan, [&](const Expression& expression) { visit_subqueries(expression, visit); });
}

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
    if (const auto* column = expression.as<ColumnRef>()) return {column->id};
    ColumnSet columns;
    for (const Expression& arg : expression.args) columns.merge(columns_read(arg));
    if (const auto* let = expression.as<Let>()) columns.erase(let->id);
    if (const auto* subquery = expression.as<Subquery>()) {
        remove_columns(columns, subquery->plan->output);
        columns.merge(outer_columns(*subquery->plan));
    }
    return columns;
}

ColumnSet columns_read(const Plan& plan) {
    ColumnSet columns;
    for_each_expression(plan, [&](const Expression& expression) { columns.merge(columns_read(expression)); });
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
    }
    return columns;
}

ColumnSet outer_columns(const Plan& plan) {
    ColumnSet columns = columns_read(plan);
    for (const Plan& input : plan.inputs) remove_columns(columns, input.output);
    for (const Plan& input : plan.inputs) {
        ColumnSet below = outer_columns(input);
        // The right side of a lookup join reads the left's columns.
        if (&input != plan.inputs.data()) remove_columns(below, plan.inputs[0].output);
        columns.merge(below);
    }
    return columns;
}

}  // namespace sortie::engine
