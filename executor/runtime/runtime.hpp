#pragma once

#include <chrono>
#include <map>

#include "executor/runtime/crew.hpp"
#include "executor/runtime/operator.hpp"
#include "executor/runtime/progress.hpp"
#include "executor/runtime/resources.hpp"
#include "executor/runtime/settled_subqueries.hpp"
#include "planner/plan/plan.hpp"

namespace sortie::engine {

class RowStore;

/// What EXPLAIN ANALYZE measures of one node, over all its runs and threads.
struct NodeMeasurements {
    /// Threads that share one run each count a part.
    double loops = 0;
    std::size_t rows = 0;
    std::size_t bytes = 0;
    std::chrono::nanoseconds time{};
    MemoryReport memory;
};

/// What all the operators of one running query share.
struct Runtime : Resources {
    Runtime(const Query& running, const Resources& lent, std::size_t share,
            OperatorPtr (*builder)(const Plan&, Runtime&))
        : Resources(lent),
          query(running),
          context(&lent.memory),
          node_share(share),
          build(builder),
          meter(running, lent.progress) {}

    const Query& query;
    Context context;
    /// How much each node that can spill may hold.
    std::size_t node_share;
    /// How an expression starts a subquery. Operators cannot be rewound; they are built again.
    OperatorPtr (*build)(const Plan&, Runtime&);
    Progress meter;

    /// The current values of enclosing queries' columns, which a subquery's operators read as constants.
    std::map<ColumnId, Value> outer_values;
    SettledSubqueries settled_subqueries;
    /// The rows of Query::shared, by index, once read.
    std::map<std::size_t, std::shared_ptr<RowStore>> shared_rows;
    std::map<const Plan*, NodeMeasurements> measurements;

    Crew crew(std::size_t threads = 1) const { return {workers, interrupt, threads}; }
    std::vector<Type> types_of(std::span<const ColumnId> columns) const { return query.types_of(columns); }
};

}  // namespace sortie::engine
