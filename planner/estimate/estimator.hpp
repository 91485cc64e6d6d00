#pragma once

// Guesses how many rows each node will deliver, and how wide they will be.
//
// Tables have statistics. Everything above them is worked out on the usual assumptions: conditions are
// independent unless one column is known to determine another, and every key on the smaller side of a join
// occurs on the larger. What is known of each column is kept by its id, and is brought up to date as the
// nodes are estimated from the leaves up.

#include <list>

#include "planner/plan/rewriting.hpp"
#include "planner/plan/settings.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

struct ColumnStatistics;

inline constexpr double kMostRows = 1e18;  // keeps a long cross join's product finite

/// What is known of the values in one column.
struct ColumnFacts {
    /// How many different values, before any condition; 0 if unknown.
    double distinct = 0;
    double null_share = 0;
    const ColumnStatistics* statistics = nullptr;
    /// The share of those values that conditions on this very column let pass.
    double passing = 1;

    /// The same number for all columns that come from one leaf's rows; 0 for none.
    std::size_t origin = 0;
    /// Its position in that table.
    std::size_t field = 0;
    /// How many rows the leaf has, and how many of them at most have come this far.
    double origin_rows = HUGE_VAL;
    double rows_left = HUGE_VAL;

    double passing_values() const { return std::max(distinct * passing, 1.0); }
};

/// What a join finds for each left row.
struct Matches {
    /// Right rows that agree with it on the keys, and those that meet the whole condition.
    double candidates = 0;
    double rows = 0;
    /// The chance that there is at least one.
    double chance = 0;

    /// The join's rows.
    double joined(JoinKind kind, double left, double right) const;
};

class Estimator {
public:
    using KeyFacts = std::pair<ColumnFacts, ColumnFacts>;

    Estimator(Query& query, const QuerySettings& settings, const Interrupt& interrupt = {})
        : query_(query), interrupt_(interrupt), scale_(settings.row_estimate_scale) {}

    /// Sets the node's estimate from those of its inputs.
    void estimate_node(Plan& plan);
    void estimate_tree(Plan& plan);
    /// For an estimated Scan that an index, whose first column is `key`, confines to some of the table.
    void narrow_scan(Plan& scan, std::optional<ColumnId> key, double selectivity);
    /// Says that an outer join leaves these columns NULL in this share of its rows.
    void pad(std::span<const ColumnId> columns, double share);
    /// From now on, tries expressions out on the values in the statistics. That takes longer than planning a
    /// small query, but a wrong guess under a join or a GROUP BY costs far more.
    void look_closer() { looks_closer_ = true; }

    ColumnFacts facts_of(ColumnId id) const { return id < facts_.size() ? facts_[id] : ColumnFacts(); }
    /// The share of rows, or of a join's pairs of rows, that meet the condition.
    double selectivity(const Expression& condition) const;
    double selectivity(std::span<const Expression> conjuncts) const;
    /// The share of pairs that agree on all of a join's keys.
    static double key_selectivity(std::span<const KeyFacts> keys);
    Matches matches_of(const Join& join, const ColumnSet& left, const Plan& right) const;
    /// How many groups these columns divide `rows` rows into.
    double count_groups(std::span<const ColumnId> columns, double rows) const;
    /// The same if no later join or filter had been estimated.
    double count_all_groups(std::span<const ColumnId> columns, double rows) const;
    const Interrupt& interrupt() const { return interrupt_; }
    /// row_estimate_scale, which a join's two sides both carry, and which its result should carry once.
    double scale() const { return scale_; }

private:
    /// An expression's value for each value in its one column's statistics.
    struct Trial {
        Expression expression;
        /// Each with the share of the rows that it stands for.
        std::vector<std::pair<Value, double>> results;
    };

    double estimate_rows(Plan& plan);
    double scan_rows(const Plan& plan, const Scan& scan);
    double filter_rows(const Plan& plan, const Filter& filter);
    double source_rows(const Plan& plan, const SourceScan& scan);
    double shared_rows(const Plan& plan, const SharedScan& scan);
    double work_table_rows(const Plan& plan, const WorkTableScan& scan);
    double values_rows(const Plan& plan, const Values& values);
    double join_rows(const Plan& plan, const Join& join);
    double aggregate_rows(Plan& plan, const Aggregate& aggregate);
    double append_rows(const Plan& plan);
    void describe(ColumnId id, ColumnFacts facts, double length);
    /// Makes the node the origin of all its columns.
    void originate(const Plan& plan, double rows);

    ColumnFacts facts_of(const Expression& expression) const;
    std::vector<ColumnFacts> facts_of(std::span<const ColumnId> columns) const;
    double length_of(const Expression& expression) const;
    double equality_selectivity(const Expression& a, const Expression& b) const;
    double other_selectivity(const Expression& condition) const;
    /// Null if that cannot be done, or is not worth it.
    const Trial* try_out(const Expression& expression) const;

    Query& query_;
    Interrupt interrupt_;
    double scale_;
    bool looks_closer_ = false;
    std::vector<ColumnFacts> facts_;  // by ColumnId
    std::size_t origins_ = 0;
    mutable std::list<Trial> trials_;
};

/// A guess, unless the array is a constant or its elements are listed.
double count_elements(const Expression& array);

/// Whether the statistics say that rows which agree on the first column agree on the second.
bool determines(const ColumnFacts& first, const ColumnFacts& second);

}  // namespace sortie::engine
