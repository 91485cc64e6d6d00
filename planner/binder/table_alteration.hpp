#pragma once

#include <map>

#include "planner/binder/dependent_views.hpp"
#include "planner/binder/stored_text.hpp"
#include "planner/binder/table_design.hpp"

namespace sortie::engine {

/// Applies ALTER TABLE's actions to a copy of the description, and then works out what the rows need:
/// nothing, a check or rewriting.
class TableAlteration {
public:
    TableAlteration(statement::SchemaChange& change, std::shared_ptr<const Table> table,
                    const BindEnvironment& environment);

    void apply(const syntax::alteration::AddColumn& add);
    void apply(const syntax::alteration::DropColumn& drop);
    void apply(const syntax::alteration::ChangeType& change);
    void apply(const syntax::alteration::SetDefault& change);
    void apply(const syntax::alteration::DropNotNull& drop);
    void apply(const syntax::alteration::ChangeIdentity& change);
    void apply(const syntax::Constraint& constraint) { design_.add_constraint(constraint); }
    void apply(const syntax::alteration::DropConstraint& drop);
    void apply(const syntax::alteration::Validate& validate);
    void apply(const syntax::alteration::Rename& rename);
    void apply(const syntax::alteration::Comment& comment);
    void apply(const syntax::alteration::Reindex&) { must_rewrite_ = true; }
    void apply(const syntax::SequenceOptions&) {}
    void apply(const syntax::IndexDefinition& index) { design_.add_index(index); }

    /// After the last action.
    void finish();

private:
    std::size_t find(const syntax::Name& column) const;
    DependentViews& views();
    std::vector<syntax::Name> views_reading(std::size_t column);
    /// Of those that are in the statement or the catalog.
    void change_sequence(const TableColumn& column, const syntax::SequenceOptions& options);
    void pin_literals(std::size_t position);
    void fill_added_column(std::size_t column);
    void follow_in_views();
    void plan_check();
    void plan_rewriting();
    Query query_of(std::vector<Expression> values);
    Expression present_value(std::size_t column) const;

    statement::SchemaChange& change_;
    const Table& old_;
    Table& table_;
    const BindEnvironment& environment_;
    TableDesign design_;
    /// Over the rows as they are.
    TableExpressions old_rows_;
    /// For the columns that are added or converted.
    std::map<std::size_t, Expression> new_values_;
    std::optional<DependentViews> views_;
    bool must_rewrite_ = false;
};

}  // namespace sortie::engine
