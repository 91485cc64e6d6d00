#pragma once

#include <map>
#include <string>

#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

/// Writes a query's columns and expressions as SQL, for EXPLAIN.
class PlanPrinter {
public:
    explicit PlanPrinter(const ColumnList& columns) : columns_(columns) {}

    /// Learns how the node computes its columns, so that those with no name can be shown.
    void learn_columns(const PhysicalPlan& plan);

    std::string column(ColumnId id) const;
    std::string key(const SortKey& key) const;
    std::string expression(const Expression& expression) const;
    std::string call(std::string_view name, const AggregateCall& call) const;

private:
    std::string list(std::span<const Expression> expressions, std::string_view separator) const;

    const ColumnList& columns_;
    std::map<ColumnId, std::string> computed_;
};

}  // namespace sortie::engine
