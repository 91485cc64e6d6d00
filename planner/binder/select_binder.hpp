#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "planner/binder/grouping.hpp"
#include "planner/binder/operand_binder.hpp"
#include "planner/binder/query_block.hpp"
#include "planner/binder/relation.hpp"
#include "planner/plan/conditions.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

class FromBinder;

/// One SELECT: its list, grouping, DISTINCT, ORDER BY and LIMIT.
class SelectBinder {
public:
    SelectBinder(OperandBinder& operands, FromBinder& from, Typing& typing, const Interrupt& interrupt,
                 Query& query, QueryBlock*& block)
        : operands_(operands),
          from_(from),
          typing_(typing),
          interrupt_(interrupt),
          query_(query),
          block_(block) {}

    Relation bind_select(const syntax::Query& query, const syntax::Select& select);
    /// For the clauses that follow a VALUES or a set operation.
    Relation order_and_limit(Relation rows, const syntax::Query& query);

private:
    struct SelectList;

    void bind_targets(const syntax::Select& select, SelectList& list);
    std::size_t find_target(const syntax::Expr& expr, SelectList& list, std::string_view clause);
    /// The same, for what cannot be a result column's name or number.
    std::size_t find_value(const syntax::Expr& expr, SelectList& list, std::string_view clause);
    GroupBy bind_group_by(const syntax::Select& select, SelectList& list);
    Expression bind_group_key(const syntax::Expr& expr, SelectList& list);
    Conjuncts bind_qualify(const syntax::Select& select, const SelectList& list);
    void bind_order(const syntax::Query& query, SelectList& list);
    Ordering order_rows(Plan& plan, const SelectList& list, std::span<const ColumnId> computed);
    Relation finish_select(Plan plan, SelectList& list, const syntax::Query& query);
    std::optional<Expression> bind_count(const std::optional<syntax::Expr>& expr, std::string_view clause);

    OperandBinder& operands_;
    FromBinder& from_;
    Typing& typing_;
    const Interrupt& interrupt_;
    Query& query_;
    QueryBlock*& block_;
};

}  // namespace sortie::engine
