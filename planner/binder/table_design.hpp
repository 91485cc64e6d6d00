#pragma once

#include "planner/binder/binder.hpp"
#include "planner/parser/definitions.hpp"

namespace sortie::engine {

/// Adds to a table's description what CREATE TABLE, CREATE INDEX and ALTER TABLE say. It touches no row.
class TableDesign {
public:
    /// It works on change.table.
    TableDesign(statement::SchemaChange& change, const BindEnvironment& environment)
        : change_(change), table_(*change.table), environment_(environment) {}

    /// Without its constraints, which may name later columns.
    void add_column(const syntax::ColumnDefinition& definition);
    void add_constraint(const syntax::Constraint& constraint);
    void add_index(const syntax::IndexDefinition& definition, IndexOrigin origin = IndexOrigin::kCreateIndex);

    void set_type(TableColumn& column, Type type, const std::optional<syntax::Name>& collation) const;
    void set_default(TableColumn& column, const syntax::WrittenText& value) const;
    /// Gives it a new sequence of its own for its default.
    void add_sequence(TableColumn& column, const syntax::SequenceOptions& options);
    /// Throws if the column cannot be one of that index's keys.
    static void require_indexable(const TableColumn& column, const Index& index, std::size_t position);

    /// The names of those that the rows must still be tested for.
    std::vector<std::string> unproven_checks;

private:
    void add_check(const syntax::Constraint& check);
    /// Returns its position.
    std::size_t add_computed_column(const std::string& name, const syntax::WrittenText& expression,
                                    std::optional<Type> type);

    statement::SchemaChange& change_;
    Table& table_;
    const BindEnvironment& environment_;
};

/// Throws 42701 or 54011.
void append_column(std::vector<TableColumn>& columns, TableColumn column, std::size_t position);
bool has_constraint(const Table& table, std::string_view name);
/// What PostgreSQL calls the constraint.
std::string name_of_not_null(const Table& table, const TableColumn& column);

}  // namespace sortie::engine
