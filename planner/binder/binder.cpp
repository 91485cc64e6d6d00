#include "planner/binder/binder.hpp"

#include <algorithm>

#include "planner/binder/options.hpp"
#include "planner/binder/statement_binder.hpp"
#include "planner/binder/table_scans.hpp"
#include "storage/catalog/catalog.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {

void BindEnvironment::require_file_access(std::string_view path) const {
    if (!file_access)
        fail(sqlstate::kInsufficientPrivilege, "cannot use \"{}\": file access is switched off", path);
}

void StatementBinder::bind(const syntax::Statement& tree) {
    query_.zone = environment_.zone;
    queries_.named().bind_with(tree.with);
    bound_.node = std::visit([&](const auto& node) { return bind_node(node); }, tree.node);
    bound_.reads_file |= queries_.from().reads_file();
    bound_.has_sampled_types = queries_.from().has_sampled_types();
    if (!tree.explain) return;
    statement::Explain explain = bind_explain_options(*tree.explain);
    std::visit(
        [&]<class Target>(Target& target) {
            if constexpr (std::is_constructible_v<decltype(explain.target), Target>)
                explain.target = std::move(target);
        },
        bound_.node);
    bound_.node = std::move(explain);
}

Query StatementBinder::finish(Plan root) {
    query_.root = std::move(root);
    bound_.changes_sequences = query_.changes_sequences;
    bound_.goes_row_by_row = query_.goes_row_by_row;
    return std::move(query_);
}

statement::Select StatementBinder::bind_select(const syntax::Query& query) {
    Relation rows = queries_.bind_query(query);
    return {finish(std::move(rows.plan)), std::move(rows.names)};
}

StatementBinder::Node StatementBinder::bind_node(const syntax::Truncate& truncate) {
    statement::Truncate bound{.restarts_identity = truncate.restarts_identity};
    for (const syntax::Name& name : truncate.tables) add_once(bound.tables, find_table(name, environment_));
    bound_.writes_database = contains(bound.tables, false, &Table::is_temporary);
    return bound;
}

StatementBinder::Node StatementBinder::bind_node(const syntax::Analyze& analyze) {
    statement::Analyze bound;
    for (const syntax::Name& name : analyze.tables) {
        if (!environment_.finds_temporary(name) && environment_.catalog.find_view(name.text))
            fail_unsupported(name.position, "ANALYZE of a view");
        bound.tables.push_back(find_table(name, environment_));
    }
    bound_.writes_database = bound.tables.empty() || contains(bound.tables, false, &Table::is_temporary);
    return bound;
}

StatementBinder::Node StatementBinder::bind_node(const statement::Vacuum& vacuum) {
    if (vacuum.into) environment_.require_file_access(*vacuum.into);
    return vacuum;
}

StatementBinder::Node StatementBinder::bind_node(const statement::Drop& drop) {
    statement::Drop bound = drop;
    for (syntax::Name& name : bound.names)
        name.schema = environment_.finds_temporary(name) && drop.kind != statement::ObjectKind::kCollation
                          ? syntax::Schema::kTemporary
                          : syntax::Schema::kPublic;
    bound_.writes_database = contains(bound.names, syntax::Schema::kPublic, &syntax::Name::schema);
    return bound;
}

StatementBinder::Node StatementBinder::bind_node(const syntax::Execute& execute) {
    block_.start_clause("EXECUTE parameters");
    statement::Execute bound{execute.name};
    for (Operand& arg : queries_.expressions().bind_each(execute.args)) {
        if (has_subquery(arg.value)) fail_unsupported(arg.position, "a subquery in an EXECUTE parameter");
        bound.args.push_back(arg.value.as<Parameter>() ? typing_.settle(std::move(arg))
                                                       : std::move(arg.value));
    }
    bound.columns = std::move(query_.columns);
    return bound;
}

BoundStatement bind_statement(const ParsedStatement& parsed, const BindEnvironment& environment) {
    std::vector<Type> types(environment.parameter_types.begin(), environment.parameter_types.end());
    types.resize(parsed.parameter_count);
    // At most twice: the second time, every parameter has its type.
    for (const std::size_t charged = environment.meter.used();; environment.meter.rewind(charged)) {
        BoundStatement bound{.parameter_types = std::move(types)};
        const auto binder = std::make_unique<StatementBinder>(environment, bound);
        binder->bind(*parsed.tree);
        std::ranges::replace(bound.parameter_types, Type(), Type(TypeId::kText));
        if (!binder->has_guessed_a_parameter()) return bound;
        types = std::move(bound.parameter_types);
    }
}

}  // namespace sortie::engine
