#pragma once

// Binds the SQL that the catalog keeps, apart from any statement.

#include "planner/binder/query_binder.hpp"
#include "planner/binder/sql_printer.hpp"
#include "planner/plan/row_rules.hpp"

namespace sortie::engine {

/// A binder with a query of its own.
class TextBinder {
public:
    TextBinder(const BindEnvironment& environment, bool is_temporary);
    TextBinder(const TextBinder&) = delete;

    Query query;

protected:
    std::vector<Type> no_parameters_;
    const BindEnvironment& environment_;
    Typing typing_{environment_, no_parameters_, query};
    QueryBlock block_;
    QueryBinder binder_{environment_, typing_, query, block_};
};

/// Binds the query of a view.
class ViewText : public TextBinder {
public:
    /// One that the user has just written, whose errors have positions in that statement.
    ViewText(const syntax::WrittenText& written, const BindEnvironment& environment);
    ViewText(const View& view, const BindEnvironment& environment);

    /// The tables, views, sequences and collations that it names.
    std::vector<std::string> dependencies(std::string_view sql);

    bool reads_file() { return binder_.from().reads_file(); }

    Mentions mentions;
    Relation rows;

private:
    void bind(const std::string& sql, BareAsof bare_asof);
};

/// Binds expressions over one row of a table, whose column i has the id i. The table must outlive it, and not
/// change.
class TableExpressions : public TextBinder {
public:
    struct Bound {
        Expression value;
        /// Resolved, for storing.
        std::string sql;
        ColumnSet columns;
        /// It gives the same for the same row in any session.
        bool is_immutable;
    };

    TableExpressions(const Table& table, const BindEnvironment& environment);

    /// For what the user has just written in `clause`. With a type, it is assigned to that.
    Bound bind_new(const syntax::WrittenText& written, std::string_view clause,
                   std::optional<Type> type = {});
    /// `spelling` is the table as it will be, if its columns get other names.
    Bound bind_stored(const std::string& sql, std::optional<Type> type = {}, const Table* spelling = nullptr);
    /// A stored text, with a cast on each literal that has taken the type `given`. `type` is as above.
    std::string with_casts(const std::string& sql, TypeId given, std::optional<Type> type = {});
    /// The column itself, or what is computed for it.
    Expression value_of(std::size_t column);
    Expression assigned(Expression value, const TableColumn& column);

private:
    Bound bind(const std::string& sql, std::string_view clause, std::optional<Type> type,
               const Table& spelling);

    const Table& table_;
    /// Only inside with_casts().
    std::optional<TypeId> type_to_pin_;
};

/// Null if there are none. Throws 55000 if a computed column was made with another ICU or tzdata.
std::shared_ptr<const RowRules> bind_row_rules(const Table& table, const BindEnvironment& environment);
/// Null also where they cannot be relied on, so that a query does without them.
std::shared_ptr<const RowRules> rules_for_reading(const Table& table, const BindEnvironment& environment);
/// What Table::library_versions should be.
std::string library_versions_of(const Table& table, const BindEnvironment& environment);

}  // namespace sortie::engine
