#pragma once

#include <map>

#include "executor/expr/settled_subqueries.hpp"
#include "executor/expr/spares.hpp"
#include "executor/runtime/operator.hpp"
#include "planner/plan/plan.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

class RowStore;
struct BuiltSide;
struct Environment;
struct PhysicalPlan;

/// A recursive query that is running.
struct Recursion {
    ColumnId id;
    /// The one whose step it is part of, if any.
    const Recursion* outer;
    /// The rows of the last iteration.
    const RowStore* work_table = nullptr;
    /// The tables of the joins whose right rows never change.
    std::map<const PhysicalPlan*, std::shared_ptr<BuiltSide>> joins = {};
};

/// Runs the plans that are nested in a query's expressions and joins. Thread-safe.
class Subplans {
public:
    virtual ~Subplans() = default;

    /// Starts a plan afresh, with the environment's outer values.
    virtual OperatorPtr open(const PhysicalPlan& gather, Environment& environment) = 0;
    virtual const PhysicalPlan& plan_of(const Subquery& subquery) const = 0;

    SettledSubqueries settled;
};

/// What an expression can see beside its input. Each worker has its own.
struct Environment {
    const ColumnList& columns;
    std::span<const Value> parameters;
    CallEnvironment call;
    Context& context;
    const Interrupt& interrupt;
    /// Null where there can be no subquery.
    Subplans* subplans = nullptr;
    /// Set, if it is not null, once some wave has had several workers.
    std::atomic<bool>* was_divided = nullptr;

    /// The current values of enclosing queries' columns, which a subquery's operators read as constants.
    std::map<ColumnId, Value> outer_values = {};
    /// The innermost.
    Recursion* recursion = nullptr;
    /// How many workers may be running the same subquery as this one, and so divide its shares.
    std::size_t copies = 1;
    /// Some expression here has a subquery to settle, which had better start while the other workers are
    /// free.
    bool has_subquery_to_settle = false;
    Spares spares = {};

    std::vector<Type> types_of(std::span<const ColumnId> ids) const { return columns.types_of(ids); }
    /// For a plan that runs once, whichever worker starts it.
    Environment outermost() const {
        return {columns, parameters, call, context, interrupt, subplans, was_divided};
    }
};

}  // namespace sortie::engine
