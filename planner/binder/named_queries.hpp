#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "planner/binder/plan_limits.hpp"
#include "planner/binder/query_block.hpp"
#include "planner/binder/subquery_binder.hpp"

namespace sortie::engine {

/// WITH queries and views: which are in sight, and whether each is computed once or bound again for each use.
class NamedQueries {
public:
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
        /// This entry is for a recursive query's own text. Its step alone may read it, and finds a work
        /// table.
        bool is_being_defined = false;
        std::optional<WorkTableScan> work_table = {};
    };

    NamedQueries(SubqueryBinder& subqueries, const BindEnvironment& environment, Typing& typing,
                 PlanLimits& limits, Query& query, QueryBlock*& block)
        : subqueries_(subqueries),
          environment_(environment),
          typing_(typing),
          limits_(limits),
          query_(query),
          block_(block) {}

    /// The WITH queries that are bound while it lives go out of sight when it dies.
    [[nodiscard]] Override<const CommonTable*> open_scope() {
        return {latest_common_table_, latest_common_table_};
    }
    /// Hold it while binding a subquery inside an expression.
    [[nodiscard]] Override<std::size_t> enter_expression() { return {subquery_depth_, subquery_depth_ + 1}; }

    void bind_with(const std::vector<syntax::CommonTable>& tables);
    /// Null if none of that name is in sight.
    const CommonTable* find_common_table(std::string_view name) const;
    Relation read_common_table(const CommonTable& table, std::size_t position);

    /// Binds a query that is kept as text. Its errors are reported at `position`.
    Relation bind_stored(const std::string& sql, std::size_t position, bool is_temporary,
                         BareAsof bare_asof = BareAsof::kAlias);
    bool is_in_stored_query() const { return is_in_stored_query_; }

    /// Has the rows computed only once, as if they were those of a materialized WITH query.
    void materialize(Relation& rows, std::size_t position);
    /// The same, under the ids that they have.
    void materialize(Plan& rows, std::size_t position);

private:
    Relation bind_definition(const syntax::CommonTable& definition);
    Relation read_work_table(const CommonTable& table, std::size_t position);
    /// Returns the plan's place in Query::shared.
    std::size_t share(Plan plan, std::size_t position);
    Plan scan_shared(std::size_t index, std::span<const std::string> names);

    SubqueryBinder& subqueries_;
    const BindEnvironment& environment_;
    Typing& typing_;
    PlanLimits& limits_;
    Query& query_;
    QueryBlock*& block_;
    std::deque<CommonTable> common_tables_;
    const CommonTable* latest_common_table_ = nullptr;
    /// How many subqueries inside expressions enclose what is being bound. Each may be run many times.
    std::size_t subquery_depth_ = 0;
    bool is_in_stored_query_ = false;
};

}  // namespace sortie::engine
