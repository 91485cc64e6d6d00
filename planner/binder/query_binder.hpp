#pragma once

// Turns a query's syntax into a plan that says plainly what to compute: FROM, WHERE, grouping,
// HAVING, windows, DISTINCT, ORDER BY, LIMIT, one above the other. Making it fast is the optimizer's job.
//
// Every column gets an id that is unique in the statement. So a subquery reads an outer column just
// as it reads its own, and is correlated if it reads an id that it does not produce.
//
// The work is divided among parts, each handed only what it uses. Syntax nests, so they call back up
// through two narrow interfaces: SubqueryBinder for a query, and OperandBinder for an expression.
//
//     QueryBinder ─┬─ NamedQueries
//                  ├─ SelectBinder ─── FromBinder
//                  └─ ExpressionBinder ─┬─ ComparisonBinder
//                                       └─ CallBinder ─── AggregateBinder, WindowBinder

#include "planner/binder/expression_binder.hpp"
#include "planner/binder/from_binder.hpp"
#include "planner/binder/named_queries.hpp"
#include "planner/binder/select_binder.hpp"

namespace sortie::engine {

/// Binds whole queries, and owns the parts. None of them sees this class.
class QueryBinder final : public SubqueryBinder {
public:
    /// Adds columns and shared plans to `query` as it goes.
    QueryBinder(const BindEnvironment& environment, Typing& typing, Query& query, QueryBlock& outermost)
        : environment_(environment), typing_(typing), query_(query), block_(&outermost) {}

    Relation bind_query(const syntax::Query& query) override;
    Relation bind_inner_query(const syntax::Query& query) override;
    Relation bind_repeatable_query(const syntax::Query& query, std::size_t position) override;

    // For statements that have clauses of their own.
    OperandBinder& expressions() { return expressions_; }
    NamedQueries& named() { return named_; }
    FromBinder& from() { return from_; }

private:
    Relation bind_body(const syntax::Query& query);
    Relation bind_values(const syntax::Values& values);

    const BindEnvironment& environment_;
    Typing& typing_;
    Query& query_;
    QueryBlock* block_;
    PlanLimits limits_{environment_.meter};
    ExpressionBinder expressions_{*this, environment_, typing_, limits_, query_, block_};
    NamedQueries named_{*this, environment_, typing_, limits_, query_, block_};
    FromBinder from_{expressions_, *this, named_, environment_, typing_, limits_, query_, block_};
    SelectBinder selects_{expressions_, from_, typing_, environment_.meter.interrupt(), query_, block_};
};

}  // namespace sortie::engine
