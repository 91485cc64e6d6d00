#include "planner/binder/query_binder.hpp"

#include "planner/binder/collating.hpp"
#include "planner/binder/set_operation.hpp"
#include "planner/plan/traversal.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

/// Beside those of FROM. A simple query has fewer, but is copied while it is rewritten.
constexpr std::size_t kNodesPerQuery = 3;

}  // namespace

Relation QueryBinder::bind_query(const syntax::Query& query) {
    const auto level = limits_.descend(query.position, 3);
    const auto visible = named_.open_scope();
    named_.bind_with(query.with);
    Relation relation = bind_body(query);
    limits_.checked_height(relation.plan, query.position);
    environment_.meter.charge(kNodesPerQuery * sizeof(Plan));
    limits_.charge_for_columns(relation.names.size());
    return relation;
}

Relation QueryBinder::bind_inner_query(const syntax::Query& query) {
    const auto inside = named_.enter_expression();
    return bind_query(query);
}

Relation QueryBinder::bind_repeatable_query(const syntax::Query& query, std::size_t position) {
    Relation rows = bind_inner_query(query);
    if (must_run_once(rows.plan)) named_.materialize(rows, position);
    return rows;
}

Relation QueryBinder::bind_body(const syntax::Query& query) {
    if (const auto* select = std::get_if<syntax::Select>(&query.body))
        return selects_.bind_select(query, *select);
    const auto* operation = std::get_if<syntax::SetOperation>(&query.body);
    return selects_.order_and_limit(operation ? bind_set_operation(*operation, operation->operands.size(),
                                                                   *this, typing_, environment_.meter, query_)
                                              : bind_values(std::get<syntax::Values>(query.body)),
                                    query);
}

Relation QueryBinder::bind_values(const syntax::Values& values) {
    QueryBlock own{.outer = block_};
    own.start_clause("VALUES");
    const Override block(block_, &own);
    const std::size_t width = values.width;
    if (width > kMaxColumns)
        fail(sqlstate::kTooManyColumns, "VALUES lists can have at most {} entries", kMaxColumns);
    environment_.meter.charge(values.row_count() * (sizeof(Operand) + 2 * sizeof(std::vector<Expression>)));
    environment_.meter.expect(values.row_count() * width * sizeof(Expression));
    auto rows = std::make_shared<std::vector<std::vector<Expression>>>(values.row_count());
    for (auto& row : *rows) row.reserve(width);
    Plan plan{Values{rows}};
    std::vector<std::string> names;
    for (std::size_t column = 0; column < width; ++column) {
        Operands cells;
        cells.reserve(rows->size());
        for (syntax::Expr space; cells.size() < rows->size();)
            cells.push_back(expressions_.bind(values.cell(cells.size(), column, space)));
        const Type type = Typing::common(cells, "VALUES");
        std::vector<Expression> collated;
        for (std::size_t row = 0; row < cells.size(); ++row) {
            const Expression& cell = (*rows)[row].emplace_back(typing_.cast(std::move(cells[row]), type));
            if (collation_of(cell, query_).strength != DerivedCollation::Strength::kNone)
                collated.push_back(cell);
        }
        plan.output.push_back(
            query_.add_column(names.emplace_back(fmt::format("column{}", column + 1)), type));
        query_.columns.back().collation = collation_among(collated, query_);
    }
    return relation_of(std::move(plan), std::move(names), query_);
}

}  // namespace sortie::engine
