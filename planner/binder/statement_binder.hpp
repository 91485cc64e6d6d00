#pragma once

#include "planner/binder/query_binder.hpp"

namespace sortie::engine {

/// Binds one statement. The queries in it are the QueryBinder's job.
class StatementBinder {
public:
    StatementBinder(const BindEnvironment& environment, BoundStatement& bound)
        : environment_(environment), bound_(bound), typing_(environment, bound.parameter_types, query_) {}

    void bind(const syntax::Statement& tree);
    bool has_guessed_a_parameter() const { return typing_.has_guessed(); }

private:
    using Node = decltype(BoundStatement::node);

    // binder.cpp
    /// Call once, at the end.
    Query finish(Plan root);
    statement::Select bind_select(const syntax::Query& query);
    Node bind_node(const std::unique_ptr<syntax::Query>& query) { return bind_select(*query); }
    Node bind_node(const syntax::Truncate& truncate);
    Node bind_node(const syntax::Analyze& analyze);
    Node bind_node(const syntax::Copy& copy);
    Node bind_node(const statement::Vacuum& vacuum);
    /// For those that need no binding.
    template <class Command>
    Node bind_node(const Command& command) {
        return command;
    }

    // bind_write.cpp
    Node bind_node(const syntax::Insert& insert);
    Node bind_node(const syntax::Modify& modify);
    Plan bind_inserted_values(const syntax::Values& values, const Table& table,
                              std::span<const std::size_t> columns);
    /// The value for a column, which may be the word DEFAULT.
    Expression bind_assigned(const syntax::Expr& expr, const Table& table, std::size_t column);
    const Expression& default_of(const Table& table, std::size_t column);
    std::shared_ptr<const Table> find_written_table(const syntax::Name& name) const;

    // bind_definition.cpp
    Node bind_node(const syntax::CreateTable& create);
    Node bind_node(const syntax::CreateIndex& create);
    Node bind_node(const syntax::CreateView& create);
    Node bind_node(const syntax::CreateCollation& create);
    void check_default(const syntax::ColumnDefinition& column);

    const BindEnvironment& environment_;
    BoundStatement& bound_;
    Query query_;
    Typing typing_;
    /// For the statement's own clauses.
    QueryBlock block_;
    QueryBinder queries_{environment_, typing_, query_, block_};
    std::map<std::size_t, Expression> defaults_;
};

/// Where the named columns are in the table; all of them if none is named. Each may be named once.
std::vector<std::size_t> find_table_columns(const Table& table, std::span<const syntax::Name> names);

}  // namespace sortie::engine
