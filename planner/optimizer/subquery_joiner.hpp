#pragma once

#include "planner/optimizer/correlation.hpp"
#include "planner/optimizer/subquery_joins.hpp"

namespace sortie::engine {

/// Joins subqueries to one plan, whose rows are their outer rows.
class SubqueryJoiner {
public:
    SubqueryJoiner(Plan& rows, SubqueryPlanner& planner, Query& query, Estimator& estimator)
        : rows_(rows), planner_(planner), query_(query), estimator_(estimator) {}

    /// For a conjunct of WHERE: filters the rows by a semi or anti join, if it can.
    bool filter_by_join(const Expression& conjunct);
    /// Replaces what subqueries it can by columns. With `is_condition`, NULL is as good as false.
    void replace_subqueries(Expression& expression, bool is_condition);

    /// Joins a subquery's rows, if it can, and returns its columns' values.
    std::optional<std::vector<Expression>> join_rows_of(const Expression& subquery, JoinKind kind,
                                                        bool only_if_nearest = false);

    bool has_joined() const { return nodes_ > 0; }

private:
    /// A subquery that reads no outer column any more, and what joins it to the outer rows.
    struct Detached {
        Plan plan;
        LiftedConditions conditions;
        /// For ANY.
        std::optional<Expression> test;
        /// For an as-of join.
        Ordering nearest = {};
    };

    void replace_in_arguments(Expression& expression, bool is_condition);
    void replace_in_let(Expression& let, bool is_condition);
    bool can_use_domain(const Plan& subquery) const;
    bool should_join(const Expression& subquery, bool is_as_of = false);
    ColumnSet outer_columns_in(const Plan& subquery) const;
    /// If it `may_decline`, it does so where the outer values would keep the subquery's own joins small.
    std::optional<Detached> detach_by_lifting(Plan plan, bool may_decline = true);
    std::optional<Detached> detach_nearest(const Plan& limit);
    std::optional<Detached> detach_by_domain(Plan plan);
    std::optional<Detached> detach_test(const Expression& test);
    void guard(Expression& expression, const ColumnSet& inner) const;
    std::optional<Expression> join_mark(const Expression& test, bool is_condition);
    std::optional<Expression> join_scalar(const Expression& subquery);
    std::optional<Expression> join_lifted_scalar(Plan plan);
    void join(Plan right, Join how);

    Plan& rows_;
    SubqueryPlanner& planner_;
    Query& query_;
    Estimator& estimator_;
    /// The expression at hand is evaluated only for the rows for which all of these are true.
    Conjuncts guards_;
    /// False if some of them could not be noted. Then nothing that can fail may move into a join.
    bool has_all_guards_ = true;
    /// About how many it has added above the rows.
    std::size_t nodes_ = 0;
};

}  // namespace sortie::engine
