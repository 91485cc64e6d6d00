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
    if (repeat_memory_ != nullptr) repeat_memory_->grow(2 * sizeof(Expression));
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
    return relation;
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
        CommonTable table{&definition, latest_common_table_, block_, {}, {}, relation.names};
        if (definition.materialized.value_or(false) && outer_columns(relation.plan).empty()) {
            table.shared = query_.shared.size();
            shared_heights_.push_back(checked_height(relation.plan, definition.position));
            query_.shared.push_back(std::move(relation.plan));
        } else {
            table.unused = std::move(relation);
        }
        latest_common_table_ = &common_tables_.emplace_back(std::move(table));
    }
}

Relation QueryBinder::read_common_table(const CommonTable& table) {
    if (table.shared) {
        Plan plan{SharedScan{*table.shared, first_positions(table.names.size())}};
        for (const ColumnId id : query_.shared[*table.shared].output)
            plan.output.push_back(
                query_.add_column(table.names[plan.output.size()], query_.columns[id].type));
        return relation_of(std::move(plan), table.names);
    }
    if (table.unused) return *std::exchange(table.unused, std::nullopt);
    count_expansion(expansions_, table.definition->position);
    const auto memory = std::make_shared<Reservation>(environment_.memory.budget());
    statement_.memory.push_back(memory);
    const Override paying(repeat_memory_, memory.get());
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
        const std::optional<ParsedStatement> parsed = parse_next(sql, offset, environment_.memory.budget());
        const auto* query =
            parsed ? std::get_if<std::unique_ptr<syntax::Query>>(&parsed->tree->node) : nullptr;
        if (query == nullptr || parsed->parameter_count > 0)
            fail(sqlstate::kDataCorrupted, "a stored query is damaged");
        statement_.memory.push_back(parsed->memory);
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
    const std::size_t width = values.rows[0].size();
    if (width > kMaxColumns)
        fail(sqlstate::kTooManyColumns, "VALUES lists can have at most {} entries", kMaxColumns);
    for (const auto& row : values.rows) {
        if (row.size() != width)
            fail_at(row[0].position, sqlstate::kSyntaxError, "VALUES lists must all be the same length");
    }
    auto rows = std::make_shared<std::vector<std::vector<Expression>>>(values.rows.size());
    for (auto& row : *rows) row.reserve(width);
    Plan plan{Values{rows}};
    std::vector<std::string> names;
    for (std::size_t column = 0; column < width; ++column) {
        Operands cells;
        cells.reserve(rows->size());
        for (const auto& row : values.rows) cells.push_back(bind(row[column]));
        const Type type = Typing::common(cells, "VALUES");
        for (std::size_t row = 0; row < cells.size(); ++row)
            (*rows)[row].push_back(typing_.cast(std::move(cells[row]), type));
        plan.output.push_back(
            query_.add_column(names.emplace_back(fmt::format("column{}", column + 1)), type));
    }
    return relation_of(std::move(plan), std::move(names));
}

}  // namespace sortie::engine
