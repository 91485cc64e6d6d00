#pragma once

// Guesses how many rows each node will deliver, and how wide they will be.
//
// Tables have statistics. Everything above them is worked out on the usual assumptions: conditions
// are independent of each other, and every key on the smaller side of a join occurs on the larger.

#include "planner/plan/rewriting.hpp"
#include "planner/plan/settings.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

struct ColumnStatistics;

/// What is known of the values in one column.
struct ColumnFacts {
    /// How many different values; 0 if unknown.
    double distinct = 0;
    double null_share = 0;
    const ColumnStatistics* statistics = nullptr;
    /// The share of those values that conditions on this very column let pass.
    double passing = 1;
};

class Estimator {
public:
    Estimator(Query& query, const QuerySettings& settings, const Interrupt& interrupt = {})
        : query_(query), interrupt_(interrupt), scale_(settings.row_estimate_scale) {}

    /// Sets the node's estimate from those of its inputs.
    void estimate_node(Plan& plan);
    void estimate_tree(Plan& plan);
    /// For an estimated Scan that an index, whose first column is `key`, confines to some of the table.
    void narrow_scan(Plan& scan, std::optional<ColumnId> key, double selectivity);

    /// The share of rows, or of a join's pairs of rows, that meet the condition.
    double selectivity(const Expression& condition) const;
    /// How many groups these columns divide `rows` rows into.
    double count_groups(std::span<const ColumnId> columns, double rows) const;

private:
    double estimate_rows(Plan& plan);
    double scan_rows(const Plan& plan, const Scan& scan);
    double filter_rows(const Plan& plan, const Filter& filter);
    double source_rows(const Plan& plan, const SourceScan& scan);
    double values_rows(const Plan& plan, const Values& values);
    double join_rows(const Plan& plan, const Join& join) const;
    double aggregate_rows(Plan& plan, const Aggregate& aggregate);
    double append_rows(const Plan& plan);
    void describe(ColumnId id, ColumnFacts facts, double length);
    void describe_as(ColumnId id, ColumnId other);

    ColumnFacts facts_of(ColumnId id) const { return id < facts_.size() ? facts_[id] : ColumnFacts(); }
    ColumnFacts facts_of(const Expression& expression) const;
    double length_of(const Expression& expression) const;
    double equality_selectivity(const Expression& a, const Expression& b) const;
    double conjunction_selectivity(std::span<const Expression> parts) const;

    Query& query_;
    Interrupt interrupt_;
    double scale_;
    std::vector<ColumnFacts> facts_;  // by ColumnId
};

}  // namespace sortie::engine
