#include "planner/binder/named_queries.hpp"

#include <algorithm>

#include "planner/binder/recursive_query.hpp"
#include "planner/binder/set_operation.hpp"
#include "planner/plan/renaming.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/traversal.hpp"
#include "types/failure.hpp"

namespace sortie::engine {

void NamedQueries::bind_with(const std::vector<syntax::CommonTable>& tables) {
    for (const syntax::CommonTable& definition : tables) {
        const auto is_namesake = [&](const syntax::CommonTable& other) {
            return other.alias.name == definition.alias.name;
        };
        if (std::any_of(tables.data(), &definition, is_namesake)) {
            fail_at(definition.position, sqlstate::kDuplicateAlias,
                    "WITH query name \"{}\" specified more than once", definition.alias.name);
        }
        Relation relation = bind_definition(definition);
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

Relation NamedQueries::bind_definition(const syntax::CommonTable& definition) {
    if (definition.own_uses == 0) return subqueries_.bind_query(*definition.query);
    const syntax::SetOperation& operation = recursive_union_of(definition);
    const auto level = limits_.descend(definition.position, 3);
    CommonTable& itself = common_tables_.emplace_back(CommonTable{.definition = &definition,
                                                                  .previous = latest_common_table_,
                                                                  .subquery_depth = subquery_depth_,
                                                                  .is_being_defined = true});
    const Override visible(latest_common_table_, &itself);
    bind_with(definition.query->with);

    const std::size_t starts = operation.operands.size() - 1;
    Relation start =
        starts == 1 ? subqueries_.bind_query(*operation.operands[0])
                    : bind_set_operation(operation, starts, subqueries_, typing_, environment_.meter, query_);
    itself.names = start.names;
    const RecursiveUnion node{itself.work_table.emplace(work_table_for(start, typing_, query_)).id,
                              !operation.all};
    Relation step = subqueries_.bind_query(*operation.operands.back());
    return make_recursive_query(std::move(start), std::move(step), node, definition, typing_, query_);
}

Relation NamedQueries::read_work_table(const CommonTable& table, std::size_t position) {
    const char* problem = !table.work_table                        ? "within its non-recursive term"
                          : subquery_depth_ > table.subquery_depth ? "within a subquery"
                          : table.definition->own_uses > 1         ? "more than once"
                                                                   : nullptr;
    if (problem != nullptr)
        fail_at(position, sqlstate::kInvalidRecursion,
                "recursive reference to query \"{}\" must not appear {}", table.definition->alias.name,
                problem);
    block_->reads_work_table = true;
    Plan plan{*table.work_table};
    for (const ColumnId model : table.work_table->models)
        plan.output.push_back(query_.add_column_like(model));
    for (std::size_t i = 0; i < plan.output.size(); ++i) {
        const std::vector<syntax::Name>& given = table.definition->alias.columns;
        query_.columns[plan.output[i]].name = i < given.size() ? given[i].text : table.names[i];
    }
    return relation_of(std::move(plan), table.names, query_);
}

const NamedQueries::CommonTable* NamedQueries::find_common_table(std::string_view name) const {
    const CommonTable* table = latest_common_table_;
    while (table != nullptr && table->definition->alias.name != name) table = table->previous;
    return table;
}

Relation NamedQueries::read_common_table(const CommonTable& table, std::size_t position) {
    if (table.is_being_defined) return read_work_table(table, position);
    // Every reader must see the same rows. A single reader that runs once can still have them streamed.
    const bool is_read_again = table.definition->uses > 1 || subquery_depth_ > table.subquery_depth;
    if (table.unused && is_read_again && must_run_once(table.unused->plan))
        table.shared = share(std::exchange(table.unused, std::nullopt)->plan, table.definition->position);
    if (table.shared) return relation_of(scan_shared(*table.shared, table.names), table.names, query_);
    if (table.unused) return *std::exchange(table.unused, std::nullopt);
    limits_.count_expansion(table.definition->position);
    const Override block(block_, table.block);
    const Override visible(latest_common_table_, table.previous);
    return bind_definition(*table.definition);
}

Relation NamedQueries::bind_stored(const std::string& sql, std::size_t position, bool is_temporary,
                                   BareAsof bare_asof) {
    const auto level = limits_.descend(position, 2);
    limits_.count_expansion(position);
    QueryBlock nothing_outside;
    const Override block(block_, &nothing_outside);
    const Override visible(latest_common_table_, nullptr);
    const Override stored(is_in_stored_query_, true);
    const Override in_utc(typing_.is_in_stored_text, true);
    const Override unnoted(typing_.mentions, nullptr);
    const Override lasting(typing_.sees_temporary, is_temporary);
    try {
        std::size_t offset = 0;
        const std::optional<ParsedStatement> parsed =
            parse_next(sql, offset, environment_.memory.budget(), environment_.meter.interrupt(), bare_asof);
        const auto* query =
            parsed ? std::get_if<std::unique_ptr<syntax::Query>>(&parsed->tree->node) : nullptr;
        if (query == nullptr || parsed->parameter_count > 0)
            fail(sqlstate::kDataCorrupted, "a stored query is damaged");
        bind_with(parsed->tree->with);
        return subqueries_.bind_query(**query);
    } catch (const Error& error) {
        throw Error(error.sqlstate(), error.what(), position, error.hint());
    }
}

void NamedQueries::materialize(Relation& rows, std::size_t position) {
    const std::vector<ColumnId> columns = rows.plan.output;
    rows.plan = scan_shared(share(std::move(rows.plan), position), rows.names);
    for (std::size_t i = 0; i < columns.size(); ++i)
        substitute(rows.values[i].value, {{columns[i], reference_to(rows.plan.output[i], query_)}});
}

void NamedQueries::materialize(Plan& rows, std::size_t position) {
    Plan reader{SharedScan{}, {}, rows.output};
    renew_columns(rows, query_);
    reader.node = SharedScan{query_.shared.size(), rows.output};
    share(std::exchange(rows, std::move(reader)), position);
}

std::size_t NamedQueries::share(Plan plan, std::size_t position) {
    limits_.add_shared(plan, position);
    query_.shared.push_back(std::move(plan));
    return query_.shared.size() - 1;
}

Plan NamedQueries::scan_shared(std::size_t index, std::span<const std::string> names) {
    Plan plan{SharedScan{index, query_.shared[index].output}};
    for (const ColumnId id : query_.shared[index].output) {
        plan.output.push_back(query_.add_column_like(id));
        query_.columns.back().name = names[plan.output.size() - 1];
    }
    return plan;
}

}  // namespace sortie::engine
