// Whole queries: WITH, VALUES and views, and the limits on their size.

#include <algorithm>

#include "planner/binder/query_binder.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/traversal.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// Of a plan with its expressions, once views and WITH queries are filled in.
constexpr std::size_t kMaxPlanHeight = 250;
constexpr std::size_t kMaxExpansions = 10'000;
/// Beside those of FROM. A simple query has fewer, but is copied while it is rewritten.
constexpr std::size_t kNodesPerQuery = 3;

std::size_t within_height_limit(std::size_t height, std::size_t position) {
    if (height > kMaxPlanHeight)
        fail_at(position, sqlstate::kStatementTooComplex, "the query's plan is more than {} levels deep",
                kMaxPlanHeight);
    return height;
}

void count_expansion(std::size_t& expansions, std::size_t position) {
    if (++expansions > kMaxExpansions) {
        fail_at(position, sqlstate::kStatementTooComplex,
                "the statement reads views and WITH queries more than {} times", kMaxExpansions);
    }
}

}  // namespace

QueryBinder::QueryBinder(const BindEnvironment& environment, BoundStatement& statement)
    : environment_(environment), statement_(statement), typing_(environment, statement.parameter_types) {}

Query QueryBinder::finish(Plan root) {
    query_.root = std::move(root);
    return std::move(query_);
}

Override<std::size_t> QueryBinder::descend(std::size_t position, std::size_t levels) {
    if (depth_ > kMaxNesting)
        fail_at(position, sqlstate::kStatementTooComplex, "statement is nested more than {} levels deep",
                kMaxNesting);
    return {depth_, depth_ + levels};
}

std::size_t QueryBinder::checked_height(const Expression& expression, std::size_t position) const {
    std::size_t below =
        expression.as<Subquery>() ? checked_height(*expression.as<Subquery>()->plan, position) + 1 : 0;
    for (const Expression& arg : expression.args) below = std::max(below, checked_height(arg, position));
    return within_height_limit(below + 1, position);
}

std::size_t QueryBinder::checked_height(const Plan& plan, std::size_t position) const {
    std::size_t below = plan.as<SharedScan>() ? shared_heights_[plan.as<SharedScan>()->index] : 0;
    for (const Plan& input : plan.inputs) below = std::max(below, checked_height(input, position));
    for_each_expression(
        plan, [&](const Expression& own) { below = std::max(below, checked_height(own, position)); });
    return within_height_limit(below + 1, position);
}

void QueryBinder::charge_for_columns(std::size_t count) const {
    // Its name and type, the estimates of it, its place in a few outputs, and an expression that passes it
    // on.
    constexpr std::size_t kBytesPerColumn = 2 * sizeof(ColumnInfo) + 64 + sizeof(Expression);
    environment_.meter.charge(count * kBytesPerColumn);
}

Relation QueryBinder::relation_of(Plan plan, std::vector<std::string> names) const {
    Relation relation{std::move(plan), std::move(names)};
    for (const ColumnId id : relation.plan.output) relation.values.push_back({reference_to(id, query_)});
    return relation;
}

Relation QueryBinder::bind_query(const syntax::Query& query) {
    const auto level = descend(query.position, 3);
    const Override visible(latest_common_table_, latest_common_table_);
    bind_with(query.with);
    Relation relation;
    if (const auto* select = std::get_if<syntax::Select>(&query.body)) {
        relation = bind_select(query, *select);
    } else {
        const auto* values = std::get_if<syntax::Values>(&query.body);
        relation = order_and_limit(
            values ? bind_values(*values) : bind_set_operation(std::get<syntax::SetOperation>(query.body)),
            query);
    }
    checked_height(relation.plan, query.position);
    environment_.meter.charge(kNodesPerQuery * sizeof(Plan));
    charge_for_columns(relation.names.size());
    return relation;
}

Relation QueryBinder::bind_inner_query(const syntax::Query& query) {
    const Override inside(subquery_depth_, subquery_depth_ + 1);
    const Override own_calls(may_repeat_calls_, false);
    return bind_query(query);
}

void QueryBinder::bind_with(const std::vector<syntax::CommonTable>& tables) {
    for (const syntax::CommonTable& definition : tables) {
        const auto is_namesake = [&](const syntax::CommonTable& other) {
            return other.alias.name == definition.alias.name;
        };
        if (std::any_of(tables.data(), &definition, is_namesake)) {
            fail_at(definition.position, sqlstate::kDuplicateAlias,
                    "WITH query name \"{}\" specified more than once", definition.alias.name);
        }
        Relation relation = bind_query(*definition.query);
        CommonTable table{&definition, latest_common_table_, block_, subquery_depth_, {}, {}, relation.names};
        const bool is_wanted_once = definition.materialized.value_or(definition.uses > 1);
        if (definition.uses > 0 && is_wanted_once && outer_columns(relation.plan).empty()) {
            table.shared = share(std::move(relation.plan), definition.position);
        } else {
            table.unused = std::move(relation);
        }
        latest_common_table_ = &common_tables_.emplace_back(std::move(table));
    }
}

std::size_t QueryBinder::share(Plan plan, std::size_t position) {
    shared_heights_.push_back(checked_height(plan, position));
    query_.shared.push_back(std::move(plan));
    return query_.shared.size() - 1;
}

Plan QueryBinder::scan_shared(std::size_t index, std::span<const std::string> names) {
    Plan plan{SharedScan{index, first_positions(names.size())}};
    for (const ColumnId id : query_.shared[index].output)
        plan.output.push_back(query_.add_column(names[plan.output.size()], query_.columns[id].type));
    return plan;
}

Relation QueryBinder::read_common_table(const CommonTable& table) {
    // Every reader must see the same rows. A single reader that runs once can still have them streamed.
    const bool is_read_again = table.definition->uses > 1 || subquery_depth_ > table.subquery_depth;
    if (table.unused && is_read_again && must_run_once(table.unused->plan))
        table.shared = share(std::exchange(table.unused, std::nullopt)->plan, table.definition->position);
    if (table.shared) return relation_of(scan_shared(*table.shared, table.names), table.names);
    if (table.unused) return *std::exchange(table.unused, std::nullopt);
    count_expansion(expansions_, table.definition->position);
    const Override block(block_, table.block);
    const Override visible(latest_common_table_, table.previous);
    return bind_query(*table.definition->query);
}

Relation QueryBinder::bind_stored(const std::string& sql, std::size_t position) {
    const auto level = descend(position, 2);
    count_expansion(expansions_, position);
    QueryBlock nothing_outside;
    const Override block(block_, &nothing_outside);
    const Override visible(latest_common_table_, nullptr);
    const Override stored(is_in_stored_query_, true);
    try {
        std::size_t offset = 0;
        const std::optional<ParsedStatement> parsed =
            parse_next(sql, offset, environment_.memory.budget(), environment_.meter.interrupt());
        const auto* query =
            parsed ? std::get_if<std::unique_ptr<syntax::Query>>(&parsed->tree->node) : nullptr;
        if (query == nullptr || parsed->parameter_count > 0)
            fail(sqlstate::kDataCorrupted, "a stored query is damaged");
        bind_with(parsed->tree->with);
        return bind_query(**query);
    } catch (const Error& error) {
        throw Error(error.sqlstate(), error.what(), position, error.hint());
    }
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
            cells.push_back(bind(values.cell(cells.size(), column, space)));
        const Type type = Typing::common(cells, "VALUES");
        for (std::size_t row = 0; row < cells.size(); ++row)
            (*rows)[row].push_back(typing_.cast(std::move(cells[row]), type));
        plan.output.push_back(
            query_.add_column(names.emplace_back(fmt::format("column{}", column + 1)), type));
    }
    return relation_of(std::move(plan), std::move(names));
}

}  // namespace sortie::engine
