#pragma once

// A recursive descent parser: one function for each rule of the grammar, and operators by
// precedence climbing. It never backs up, so its time is linear in the text.

#include "planner/parser/parser.hpp"
#include "planner/parser/token_cursor.hpp"

namespace sortie::engine::syntax {

/// PostgreSQL's, from the loosest.
enum class Precedence : std::uint8_t {
    kNone,
    kOr,
    kAnd,
    kNot,
    kIs,
    kComparison,
    kMembership,
    kOtherOperator,
    kSum,
    kProduct,
    kPower,
    kTimeZone,
    kSign,
    kSuffix,
};

class Grammar : public TokenCursor {
public:
    Grammar(std::string_view sql, std::size_t offset, PlanningMeter& meter, BareAsof bare_asof)
        : TokenCursor(sql, offset, meter), bare_asof_(bare_asof), select_start_(offset) {}

    Statement statement();
    Expr lone_expression() { return expression(); }
    Type lone_type() { return type(); }
    std::size_t parameter_count() const { return parameter_count_; }

private:
    // parse_statement.cpp
    void data_statement(Statement& out);
    Copy copy();
    std::vector<Option> options();
    std::vector<Option> old_copy_options();
    std::vector<Name> table_names();
    void maintenance(Statement& out);

    // parse_write.cpp
    Insert insert();
    OnConflict on_conflict();
    Modify modify();
    Assignments assignments();
    Returning returning();

    // parse_session.cpp
    std::string setting_name();
    statement::Set set();
    statement::Transaction transaction();
    void prepared_statement(Statement& out);

    // parse_definition.cpp
    void create(Statement& out);
    Name new_name(bool is_temporary);
    bool temporary();
    CreateTable create_table(bool is_temporary);
    void table_options(CreateTable& table);
    CreateIndex create_index();
    void index_keys(IndexDefinition& index);
    CreateView create_view(bool or_replace, bool is_temporary);
    CreateCollation create_collation();
    statement::ObjectKind object_kind(std::string_view verb);
    Name collation_name();
    statement::Drop drop();

    // parse_column.cpp
    WrittenText written_expression(Precedence above = Precedence::kNone);
    ColumnDefinition column_definition();
    std::optional<Constraint> constraint(const Name* column);
    Identity identity_kind();
    SequenceOptions identity_options();
    bool sequence_option(SequenceOptions& out);
    std::int64_t big_integer();
    std::pair<Name, Name> column_of_table();

    // parse_alter.cpp
    Alter alter();
    void table_alteration(Alter& out);
    Alter::Action column_alteration();
    alteration::Rename rename();
    Alter comment();

    // parse_type.cpp
    Type type();
    Type base_type();
    Type numeric_modifiers();
    int seconds_precision();

    // parse_query.cpp
    bool sees_query() const { return sees_any("select with values table"); }
    bool sees_more_of_query() const { return sees_any("union intersect except order limit offset fetch"); }
    /// `first` is its first operand, if that has been read already.
    std::unique_ptr<Query> query(std::unique_ptr<Query> first = {});
    std::unique_ptr<Query> set_operations(std::unique_ptr<Query> first, bool only_intersect);
    std::unique_ptr<Query> simple_query();
    void values(Values& out);
    bool sees_bare_label() const;
    void select(Select& out);
    std::vector<Target> targets();
    void group_by(Select& out);
    Expr grouping_item();
    void limits(Query& out);
    std::vector<SortItem> sort_items();
    Direction direction();

    // parse_with.cpp
    std::vector<CommonTable> with_clause();
    void close_with_clause(std::vector<CommonTable>& tables);
    void note_table_name(const std::string& table);

    // parse_from.cpp
    std::vector<FromItem> from_list();
    FromItem joined_table();
    void join_onto(FromItem& left, Join join, bool cross);
    FromItem table();
    void named_table(FromItem& out);
    bool sees_catalog_call() const;
    TableFunction table_function();
    void record_definition(FromItem& item);
    Alias alias();

    // parse_new_words.cpp
    bool sees_asof_join() const;
    bool is_asof_an_alias();
    bool sees_qualify_clause() const;

    // parse_window.cpp
    WindowSpec window();
    FrameEdge frame_edge();

    // parse_expression.cpp
    /// Takes the operators that bind tighter than `above`.
    Expr expression(Precedence above = Precedence::kNone);
    std::vector<Expr> expressions();
    /// Adds an expression to a list that may grow very long.
    void append_expression(std::vector<Expr>& list);
    bool sees_collate() const;
    Precedence next_precedence() const;
    Expr prefixed();
    void extend(Expr& left, Precedence precedence);
    void operator_chain(Expr& left, Precedence precedence);
    void is_test(Expr& left);
    void membership(Expr& left);
    void overlaps(Expr& left, std::size_t at);
    Expr similar_pattern();
    void quantified(Expr& left, std::string op, std::size_t at);
    void suffix(Expr& left);

    // parse_primary.cpp
    Expr primary();
    Expr parenthesized();
    Expr subquery(Subquery::Kind kind);
    Expr case_expression();
    Expr named_expression();
    Expr keyword_expression();
    bool sees_typed_literal() const;
    Expr typed_literal();

    // parse_call.cpp
    Expr function_call(Name function);
    bool keyword_arguments(Expr& call);
    void arguments(Expr& call, CallClauses& clauses);
    bool json_arguments(Expr& call, CallClauses& clauses);
    Expr json_value();
    void null_treatment(CallClauses& clauses);
    void call_suffixes(CallClauses& clauses);

    /// The WITH queries in scope, and how often each has been named.
    std::vector<std::pair<std::string, std::size_t>> common_tables_;
    /// The other tables that have been named since a WITH RECURSIVE began, while one is being read.
    std::optional<std::vector<std::string>> tables_named_;
    std::size_t parameter_count_ = 0;
    /// Where the next SELECT may put the table of its INTO.
    std::optional<Name>* into_ = nullptr;

    BareAsof bare_asof_;
    bool has_bare_asof_join_ = false;
    /// Of the innermost SELECT, or else the statement; and whether it has `asof.`, if that has been looked
    /// for.
    std::size_t select_start_;
    std::optional<bool> qualifies_by_asof_;
};

/// Makes `operand` the first argument of a new node, which takes its place.
void wrap_in(Expr& operand, decltype(Expr::node) node, std::size_t position);

/// SELECT columns FROM table; all of them if none is given.
std::unique_ptr<Query> query_of_table(Name table, const std::vector<Name>& columns);

}  // namespace sortie::engine::syntax
