#pragma once

// Turns a query's syntax into a plan that says plainly what to compute: FROM, WHERE, grouping,
// HAVING, windows, DISTINCT, ORDER BY, LIMIT, one above the other. Making it fast is the optimizer's job.
//
// Every column gets an id that is unique in the statement. So a subquery reads an outer column just
// as it reads its own, and is correlated if it reads an id that it does not produce.

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "planner/binder/override.hpp"
#include "planner/binder/query_block.hpp"
#include "planner/binder/typing.hpp"

namespace sortie::engine {

/// A bound query.
struct Relation {
    Plan plan;
    /// For each of plan.output.
    std::vector<std::string> names;
    /// For each column, what a reader of it should cast. That is a reference to the column, unless
    /// it is a literal or parameter without a type: UNION and INSERT may still give it one.
    Operands values;
};

/// A bound item of FROM.
struct FromTable {
    Plan plan;
    Scope scope;
};

class QueryBinder {
public:
    /// Adds to the statement's parameter types and reads_file as it goes.
    QueryBinder(const BindEnvironment& environment, BoundStatement& statement);

    Typing& typing() { return typing_; }
    Query& query() { return query_; }
    /// The outermost block, for statements that have clauses of their own.
    QueryBlock& block() { return *block_; }
    /// The tables and views that the statement itself names.
    const std::vector<std::string>& dependencies() const { return dependencies_; }
    /// Call once, at the end.
    Query finish(Plan root);

    // bind_query.cpp
    void bind_with(const std::vector<syntax::CommonTable>& tables);
    Relation bind_query(const syntax::Query& query);
    /// Binds a query that is kept as text. Its errors are reported at `position`.
    Relation bind_stored(const std::string& sql, std::size_t position);

    // bind_from.cpp
    /// Joins the items to `rows`, which may be absent.
    FromTable bind_from(const std::vector<syntax::FromItem>& items, std::optional<FromTable> rows = {});
    FromTable scan_table(std::shared_ptr<const Table> table, const syntax::Alias& alias,
                         bool with_row_id = false);
    /// Throws 42P01, or 42809 for a view.
    std::shared_ptr<const Table> find_table(const syntax::Name& name) const;

    // bind_expression.cpp
    Operand bind(const syntax::Expr& expr);
    void bind_filter(Plan& plan, const std::optional<syntax::Expr>& where);

private:
    struct CommonTable {
        const syntax::CommonTable* definition;
        /// What its query sees.
        const CommonTable* previous;
        QueryBlock* block;
        std::size_t subquery_depth;
        /// Its place in Query::shared. If it has none, the plan for its first use; others bind it again.
        mutable std::optional<std::size_t> shared;
        mutable std::optional<Relation> unused;
        std::vector<std::string> names;
    };
    struct SelectList;
    using Body = std::function<Expression(Operands)>;

    // bind_query.cpp
    Relation bind_values(const syntax::Values& values);
    Relation read_common_table(const CommonTable& table);
    /// For a subquery inside an expression.
    Relation bind_inner_query(const syntax::Query& query);
    /// Has the plan computed only once, and returns its place in Query::shared.
    std::size_t share(Plan plan, std::size_t position);
    Plan scan_shared(std::size_t index, std::span<const std::string> names);
    void charge_for_columns(std::size_t count) const;
    Relation relation_of(Plan plan, std::vector<std::string> names) const;
    /// Throws 54001 where recursion, here or in later passes, could overrun the stack.
    /// A level is about 2 kB of stack, so larger steps count as several.
    [[nodiscard]] Override<std::size_t> descend(std::size_t position, std::size_t levels = 1);
    std::size_t checked_height(const Expression& expression, std::size_t position) const;
    std::size_t checked_height(const Plan& plan, std::size_t position) const;

    // bind_set_operation.cpp
    Relation bind_set_operation(const syntax::SetOperation& operation);

    // bind_select.cpp
    Relation bind_select(const syntax::Query& query, const syntax::Select& select);
    Relation order_and_limit(Relation rows, const syntax::Query& query);
    void bind_targets(const syntax::Select& select, SelectList& list);
    std::size_t find_target(const syntax::Expr& expr, SelectList& list, std::string_view clause);
    /// The same, for what cannot be a result column's name or number.
    std::size_t find_value(const syntax::Expr& expr, SelectList& list, std::string_view clause);
    void bind_group_key(const syntax::Expr& expr, SelectList& list, std::vector<Expression>& keys);
    void bind_order(const syntax::Query& query, SelectList& list);
    Relation finish_select(Plan plan, SelectList& list, const syntax::Query& query);
    std::optional<Expression> bind_count(const std::optional<syntax::Expr>& expr, std::string_view clause);

    // bind_from.cpp
    FromTable bind_from_item(const syntax::FromItem& item);
    FromTable bind_named_table(const syntax::Name& name, const syntax::Alias& alias);
    FromTable bind_table_function(const syntax::TableFunction& function, const syntax::Alias& alias);
    FromTable bind_join(const syntax::Join& join, std::size_t position);
    void join_using(FromTable& left, FromTable right, const syntax::Join& join, std::size_t position);
    FromTable scan_source(std::shared_ptr<const RowSource> source, std::vector<Expression> args = {});
    FromTable call_table_function(const syntax::Expr& call, bool ordinality);

    // bind_csv.cpp
    FromTable bind_csv(const syntax::TableFunction& function, const syntax::Alias& alias);

    // bind_expression.cpp
    Operands bind_each(std::span<const syntax::Expr> exprs);
    Expression bind_node(const syntax::Expr& expr);
    Expression bind_column(const syntax::ColumnName& name, std::size_t position);
    Expression bind_operation(const syntax::Expr& expr, const syntax::Operation& operation);
    Expression bind_construct(const syntax::Expr& expr, syntax::Construct construct);
    Expression bind_case(const syntax::Expr& expr, const Operand* operand);
    Expression bind_array(const syntax::Expr& expr, std::optional<Type> type);
    Expression bind_subquery(const syntax::Subquery& subquery, std::size_t position);
    /// Calls `body` with operands that it may copy freely: each is still evaluated once.
    Expression sharing(Operands operands, const Body& body);

    // bind_comparison.cpp
    Operands bind_row(const syntax::Expr& expr);
    Expression compare_rows(std::string_view op, Operands left, Operands right, std::size_t position);
    Expression bind_comparison(const syntax::Expr& expr, std::string_view op);
    Expression bind_between(const syntax::Expr& expr, bool symmetric);
    Expression bind_in_list(const syntax::Expr& expr);
    Expression bind_quantified(const syntax::Expr& expr, const syntax::Quantified& quantified);
    Expression compare_with_array(const syntax::Expr& expr, std::string_view op, bool negated);

    // bind_call.cpp
    Expression bind_call(const syntax::Expr& expr, const syntax::FunctionCall& call);
    Expression bind_scalar_call(const syntax::Expr& expr, const syntax::FunctionCall& call);

    // bind_aggregate.cpp
    Expression bind_aggregate(const syntax::Expr& expr, AggregateKind kind);
    /// Whether a call that looks the same as an earlier one may share its result.
    bool may_share(const PendingCall& call) const { return may_repeat_calls_ || !is_volatile(call); }
    PendingCall bind_aggregate_call(const syntax::Expr& expr, AggregateKind kind);
    void bind_ordered_set(const syntax::Expr& expr, PendingCall& pending);

    // bind_window.cpp
    Expression bind_window_call(const syntax::Expr& expr, const syntax::FunctionCall& call);
    void bind_frame(const syntax::WindowSpec& spec, PendingWindow& window);
    std::vector<SortValue> bind_sort_values(const std::vector<syntax::SortItem>& items);

    const BindEnvironment& environment_;
    BoundStatement& statement_;
    Typing typing_;
    Query query_;
    QueryBlock outermost_;
    QueryBlock* block_ = &outermost_;
    std::deque<CommonTable> common_tables_;
    const CommonTable* latest_common_table_ = nullptr;
    std::vector<std::size_t> shared_heights_;
    std::vector<std::string> dependencies_;
    std::size_t depth_ = 0;
    /// Views and WITH queries are bound again for each use, which could multiply without end.
    std::size_t expansions_ = 0;
    /// How many subqueries inside expressions enclose what is being bound. Each may be run many times.
    std::size_t subquery_depth_ = 0;
    /// ORDER BY and DISTINCT ON may repeat a call of the select list, and then mean that very call.
    bool may_repeat_calls_ = false;
    bool is_in_stored_query_ = false;
};

}  // namespace sortie::engine
