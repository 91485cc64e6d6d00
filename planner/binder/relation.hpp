#pragma once

#include <string>
#include <utility>
#include <vector>

#include "planner/binder/scope.hpp"
#include "planner/binder/typing.hpp"
#include "planner/plan/rewriting.hpp"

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

inline Relation relation_of(Plan plan, std::vector<std::string> names, const Query& query) {
    Relation relation{std::move(plan), std::move(names)};
    for (const ColumnId id : relation.plan.output) relation.values.push_back({reference_to(id, query)});
    return relation;
}

/// A bound item of FROM.
struct FromTable {
    Plan plan;
    Scope scope;
};

}  // namespace sortie::engine
