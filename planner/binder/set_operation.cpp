#include "planner/binder/set_operation.hpp"

#include "planner/binder/collating.hpp"
#include "planner/binder/projection.hpp"
#include "planner/plan/rewriting.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

Plan keep_by_match(Plan left, Plan right, JoinKind kind, bool all, Query& query) {
    const std::vector<ColumnId> output = left.output;
    if (!all) drop_repeats(left, output, query);
    std::vector<ColumnId> left_keys = add_equality_keys(left, output, query);
    std::vector<ColumnId> right_keys = add_equality_keys(right, std::vector(right.output), query);
    if (all) {
        // Equal rows are told apart, so that they can be paired off.
        left_keys.push_back(number_rows(left, query, left_keys));
        right_keys.push_back(number_rows(right, query, right_keys));
    }
    Conjuncts same = same_values(left_keys, right_keys, query);
    join_with(left, std::move(right), {kind, join_conjuncts(std::move(same))});
    project_to(left, output, query);
    return left;
}

}  // namespace

void drop_repeats(Plan& plan, std::vector<ColumnId> columns, Query& query) {
    // With no columns to group by, an Aggregate would make a row of none.
    if (columns.empty()) {
        put_above(plan, Limit{integer_constant(TypeId::kBigint, 1)});
        return project_to(plan, {}, query);
    }
    const std::vector<ColumnId> keys = add_equality_keys(plan, columns, query);
    if (keys == columns) return aggregate_by(plan, std::move(columns), {}, query);
    Ordering order;
    for (const ColumnId id : keys) order.push_back({id, {}});
    put_above(plan, Sort{std::move(order)});
    put_above(plan, Unique{keys});
    project_to(plan, columns, query);
}

Relation bind_set_operation(const syntax::SetOperation& operation, std::size_t count,
                            SubqueryBinder& subqueries, Typing& typing, PlanningMeter& meter, Query& query) {
    using enum syntax::SetOperation::Kind;
    const char* name = operation.kind == kUnion    ? "UNION"
                       : operation.kind == kExcept ? "EXCEPT"
                                                   : "INTERSECT";
    meter.charge(operation.operands.size() * sizeof(Relation));
    std::vector<Relation> operands;
    operands.reserve(operation.operands.size());
    for (const auto& operand : std::span(operation.operands).first(count)) {
        operands.push_back(subqueries.bind_query(*operand));
        if (operands.back().names.size() != operands[0].names.size())
            fail_at(operand->position, sqlstate::kSyntaxError,
                    "each {} query must have the same number of columns", name);
    }
    std::vector<std::string> names = operands[0].names;
    std::vector<Type> types;
    for (std::size_t column = 0; column < names.size(); ++column) {
        Operands values;
        for (const Relation& operand : operands) values.push_back(operand.values[column]);
        types.push_back(Typing::common(values, name));
    }
    Plan plan{Append{}};
    std::vector<std::vector<Expression>> texts(query.collations.empty() ? 0 : names.size());
    plan.inputs.reserve(operands.size());
    for (Relation& operand : operands) {
        std::vector<Expression> values;
        for (Operand& value : operand.values)
            values.push_back(typing.cast(std::move(value), types[values.size()]));
        for (std::size_t i = 0; i < texts.size(); ++i) texts[i].push_back(values[i]);
        project_values(operand.plan, std::move(values), query);
        plan.inputs.push_back(std::move(operand.plan));
    }
    std::vector<DerivedCollation> collations;
    collations.reserve(texts.size());
    for (const std::vector<Expression>& column : texts) collations.push_back(collation_among(column, query));
    const auto new_columns = [&] {
        std::vector<ColumnId> columns;
        for (std::size_t i = 0; i < types.size(); ++i) {
            columns.push_back(query.add_column(names[i], types[i]));
            if (i < collations.size()) query.columns[columns[i]].collation = collations[i];
        }
        return columns;
    };
    if (operation.kind == kUnion) {
        plan.output = new_columns();
        if (!operation.all) drop_repeats(plan, plan.output, query);
    } else {
        // Both sides must go by the collations that they have together.
        for (Plan& input : collations.empty() ? std::span<Plan>() : plan.inputs) {
            put_above(input, Append{});
            input.output = new_columns();
        }
        plan = keep_by_match(std::move(plan.inputs[0]), std::move(plan.inputs[1]),
                             operation.kind == kExcept ? JoinKind::kAnti : JoinKind::kSemi, operation.all,
                             query);
    }
    return relation_of(std::move(plan), std::move(names), query);
}

}  // namespace sortie::engine
