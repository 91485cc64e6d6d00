#include "planner/binder/recursive_query.hpp"

#include "planner/binder/collating.hpp"
#include "planner/binder/projection.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

/// More rows in the work table must never mean fewer from the step.
void check_step(const Plan& step, ColumnId recursion, const syntax::CommonTable& definition) {
    any_node(step, [&](const Plan& node) {
        const auto* join = node.as<Join>();
        const auto reads_it = [&](const Plan& side) { return outer_columns(side).contains(recursion); };
        if (join == nullptr || join->kind == JoinKind::kInner || join->kind == JoinKind::kSemi) return false;
        const bool may_pad_left = join->kind == JoinKind::kRight || join->kind == JoinKind::kFull;
        if ((may_pad_left && reads_it(node.inputs[0])) ||
            (join->kind != JoinKind::kRight && reads_it(node.inputs[1])))
            fail_at(definition.position, sqlstate::kInvalidRecursion,
                    "recursive reference to query \"{}\" must not appear within {}", definition.alias.name,
                    join->kind == JoinKind::kAnti ? "EXCEPT" : "an outer join");
        return false;
    });
}

}  // namespace

const syntax::SetOperation& recursive_union_of(const syntax::CommonTable& definition) {
    const syntax::Query& query = *definition.query;
    const auto* operation = std::get_if<syntax::SetOperation>(&query.body);
    if (operation == nullptr || operation->kind != syntax::SetOperation::Kind::kUnion)
        fail_at(definition.position, sqlstate::kInvalidRecursion,
                "recursive query \"{}\" does not have the form non-recursive-term UNION [ALL] recursive-term",
                definition.alias.name);
    if (!query.order.empty() || query.limit || query.offset)
        fail_at(query.position, sqlstate::kFeatureNotSupported, "{} in a recursive query is not implemented",
                !query.order.empty() ? "ORDER BY"
                : query.offset       ? "OFFSET"
                                     : "LIMIT");
    return *operation;
}

WorkTableScan work_table_for(Relation& start, Typing& typing, Query& query) {
    std::vector<Expression> values;
    values.reserve(start.values.size());
    for (const Operand& value : start.values) values.push_back(typing.settle(value));
    project_values(start.plan, std::move(values), query);
    return {query.add_column("", TypeId::kBoolean), start.plan.output};
}

Relation make_recursive_query(Relation start, Relation step, RecursiveUnion node,
                              const syntax::CommonTable& definition, Typing& typing, Query& query) {
    if (step.names.size() != start.names.size())
        fail_at(definition.query->position, sqlstate::kSyntaxError,
                "each UNION query must have the same number of columns");
    check_step(step.plan, node.id, definition);
    Plan plan{node};
    std::vector<Expression> values;
    for (const ColumnId first : start.plan.output) {
        Operand& next = step.values[values.size()];
        const Type type = query.columns[first].type;
        const Type overall = Typing::common(Operands{{reference_to(first, query)}, next}, "UNION");
        if (overall != type && next.type().id != TypeId::kUnknown) {
            throw Error(
                sqlstate::kDatatypeMismatch,
                fmt::format(
                    "recursive query \"{}\" column {} has type {} in non-recursive term but type {} overall",
                    definition.alias.name, values.size() + 1, type_name(type), type_name(overall)),
                start.values[values.size()].position,
                "Cast the output of the non-recursive term to the correct type.");
        }
        if (node.distinct && has_loose_equality(reference_to(first, query), query))
            fail_unsupported(definition.position, "a recursive UNION under a nondeterministic collation");
        values.push_back(typing.cast(std::move(next), type));
        plan.output.push_back(query.add_column_like(first));
    }
    if (values.empty()) fail_unsupported(definition.position, "a recursive query without columns");
    project_values(step.plan, std::move(values), query);
    plan.inputs = list_of(std::move(start.plan), std::move(step.plan));
    return relation_of(std::move(plan), std::move(start.names), query);
}

}  // namespace sortie::engine
