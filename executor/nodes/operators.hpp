#pragma once

// A maker for each kind of operator. builder.cpp chooses among them. Each plan outlives its operator.

#include "executor/runtime/runtime.hpp"

namespace sortie::engine {

class HeapCursor;
class IndexScan;
struct SortTask;

// table_scan.cpp
/// Scans that share a cursor divide the table between them.
OperatorPtr make_heap_scan(const Plan& plan, std::shared_ptr<HeapCursor> cursor, Runtime& runtime);
OperatorPtr make_index_scan(const Plan& plan, std::shared_ptr<IndexScan> scan, std::size_t lanes,
                            Runtime& runtime);

// source_scan.cpp, shared_scan.cpp, values.cpp
/// Shares the pass of `first_lane`; if that is null, starts one and sets it.
OperatorPtr make_source_scan(const Plan& plan, RowStream*& first_lane, Runtime& runtime);
OperatorPtr make_shared_scan(const Plan& plan, Runtime& runtime);
OperatorPtr make_values(const Plan& plan, Runtime& runtime);

// filter.cpp, project.cpp
OperatorPtr make_filter(const Plan& plan, OperatorPtr input, Runtime& runtime);
OperatorPtr make_project(const Plan& plan, OperatorPtr input, Runtime& runtime);

// gather.cpp
struct Division {
    /// Gives a lane its first work, or more when it has ended; false if none is left. No lane runs meanwhile.
    std::function<bool(std::size_t lane)> assign;
    /// Rows must come in the order that their work was assigned.
    bool keeps_order;
};
OperatorPtr make_gather(const Plan& plan, std::vector<OperatorPtr> lanes, Division division,
                        Runtime& runtime);

// measured.cpp
OperatorPtr make_measured(const Plan& plan, OperatorPtr inner, std::size_t lanes, Runtime& runtime);

// limit.cpp
struct RowLimit {
    std::size_t offset = 0;
    std::optional<std::size_t> count;
};
RowLimit evaluate_limit(const Limit& limit, Runtime& runtime);
OperatorPtr make_limit(const Plan& plan, RowLimit limit, OperatorPtr input, Runtime& runtime);

// unique.cpp
OperatorPtr make_unique(const Plan& plan, OperatorPtr input, Runtime& runtime);

// append.cpp
OperatorPtr make_append(const Plan& plan, Runtime& runtime);

// sort.cpp
/// How many of a sort's first rows are wanted.
struct SortBound {
    std::optional<std::size_t> rows;
    bool with_ties = false;
};
SortBound bound_below(const Plan& limit_plan, RowLimit limit);
SortTask sort_task(const Plan& plan, SortBound bound, const Runtime& runtime);
/// One input for each of the task's lanes.
OperatorPtr make_sort(const Plan& plan, SortTask task, std::vector<OperatorPtr> inputs, Runtime& runtime);

// group_limit.cpp
OperatorPtr make_group_limit(GroupLimit limit, const SortTask& task, OperatorPtr input, Runtime& runtime);

// incremental_sort.cpp
OperatorPtr make_incremental_sort(const Plan& plan, SortTask task, OperatorPtr input, Runtime& runtime);

// group_aggregate.cpp, hash_aggregate.cpp, window.cpp
OperatorPtr make_group_aggregate(const Plan& plan, OperatorPtr input, Runtime& runtime);
OperatorPtr make_hash_aggregate(const Plan& plan, OperatorPtr input, Runtime& runtime);
OperatorPtr make_window(const Plan& plan, OperatorPtr input, Runtime& runtime);

// hash_join.cpp, lookup_join.cpp
OperatorPtr make_hash_join(const Plan& plan, OperatorPtr left, OperatorPtr right, Runtime& runtime);
OperatorPtr make_lookup_join(const Plan& plan, OperatorPtr left, Runtime& runtime);

}  // namespace sortie::engine
