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
    Node bind_node(const statement::Vacuum& vacuum);
    Node bind_node(const statement::Drop& drop);
    Node bind_node(const syntax::Execute& execute);
    /// For those that need no binding.
    template <class Command>
    Node bind_node(const Command& command) {
        return command;
    }

    // bind_write.cpp
    Node bind_node(const syntax::Insert& insert);
    Node bind_node(const syntax::Modify& modify);
    Plan bind_inserted_rows(const syntax::Insert& insert, const Table& table);
    Plan bind_inserted_values(const syntax::Values& values, const Table& table,
                              std::span<const std::size_t> columns);
    /// `given` has a place for each column of the table.
    void project_with_defaults(Plan& plan, std::vector<std::optional<Expression>> given, const Table& table);
    /// The value for a column, which may be the word DEFAULT.
    Expression bind_assigned(const syntax::Expr& expr, const Table& table, std::size_t column);
    /// Each assigned column's position and value.
    std::map<std::size_t, Expression> bind_assignments(const syntax::Assignments& assignments,
                                                       const Table& table);
    const Expression& default_of(const Table& table, std::size_t column);
    statement::Write start_write(const syntax::Name& table);

    // bind_copy.cpp
    Node bind_node(const syntax::Copy& copy);
    Node bind_copy_to(const syntax::Copy& copy, std::optional<std::string> path);
    /// Returns how many folder columns it has added.
    std::size_t bind_partitions(const syntax::Option& option, Relation& rows);
    /// For a format whose files name their own columns.
    Node bind_copy_as_insert(const syntax::Copy& copy, FileChoice choice);

    // bind_returning.cpp
    /// The ids by which RETURNING and ON CONFLICT know a table's columns.
    struct RowVersions {
        std::string alias;
        std::vector<ColumnId> old_row;
        std::vector<ColumnId> new_row;
    };
    RowVersions row_versions(const Table& table, const syntax::Alias& alias,
                             std::vector<ColumnId> old_row = {});
    /// The block's scope has the table, with the ids of the row that its plain name means.
    void bind_returning(const syntax::Returning& returning, const RowVersions& rows, statement::Write& write);
    statement::OnConflict bind_on_conflict(const syntax::OnConflict& conflict, const RowVersions& rows,
                                           const Table& table);
    /// Lists what Query::afterwards reads. `carried`, if it is not null, is the query's row, and gets what
    /// that must give.
    void list_inputs(const RowVersions& rows, statement::Write& write,
                     std::vector<Expression>* carried) const;

    // bind_definition.cpp
    Node bind_node(const syntax::CreateTable& create);
    Node bind_node(const syntax::CreateIndex& create);
    Node bind_node(const syntax::CreateSequence& create);
    Node bind_node(const syntax::CreateView& create);
    Node bind_node(const syntax::CreateCollation& create);
    Node bind_node(const syntax::Alter& alter);
    Node as_node(statement::SchemaChange change);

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
