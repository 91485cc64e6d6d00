#include "planner/binder/set_operation.hpp"

#include "planner/binder/projection.hpp"
#include "planner/plan/rewriting.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

void drop_repeats(Plan& plan) {
    // With no columns to group by, an Aggregate would make a row of none.
    if (plan.output.empty()) return put_above(plan, Limit{integer_constant(TypeId::kBigint, 1)});
    put_above(plan, Aggregate{plan.output});
}

Plan keep_by_match(Plan left, Plan right, JoinKind kind, bool all, Query& query) {
    const std::vector<ColumnId> output = left.output;
    if (all) {
        // Equal rows are told apart, so that they can be paired off.
        number_rows(left, query, left.output);
        number_rows(right, query, right.output);
    } else {
        drop_repeats(left);
    }
    Conjuncts same = same_values(left.output, right.output, query);
    join_with(left, std::move(right), {kind, join_conjuncts(std::move(same))});
    project_to(left, output, query);
    return left;
}

}  // namespace

Relation bind_set_operation(const syntax::SetOperation& operation, SubqueryBinder& subqueries, Typing& typing,
                            PlanningMeter& meter, Query& query) {
    using enum syntax::SetOperation::Kind;
    const char* name = operation.kind == kUnion    ? "UNION"
                       : operation.kind == kExcept ? "EXCEPT"
                                                   : "INTERSECT";
    meter.charge(operation.operands.size() * sizeof(Relation));
    std::vector<Relation> operands;
    operands.reserve(operation.operands.size());
    for (const auto& operand : operation.operands) {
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
    plan.inputs.reserve(operands.size());
    for (Relation& operand : operands) {
        std::vector<Expression> values;
        for (Operand& value : operand.values)
            values.push_back(typing.cast(std::move(value), types[values.size()]));
        project_values(operand.plan, std::move(values), query);
        plan.inputs.push_back(std::move(operand.plan));
    }
    if (operation.kind == kUnion) {
        for (const Type type : types)
            plan.output.push_back(query.add_column(names[plan.output.size()], type));
        if (!operation.all) drop_repeats(plan);
    } else {
        plan = keep_by_match(std::move(plan.inputs[0]), std::move(plan.inputs[1]),
                             operation.kind == kExcept ? JoinKind::kAnti : JoinKind::kSemi, operation.all,
                             query);
    }
    return relation_of(std::move(plan), std::move(names), query);
}

}  // namespace sortie::engine
