// A maker for each kind of stage. builder.cpp chooses among them.
#pragma once

#include "executor/join/key_filter.hpp"
#include "executor/pipeline/site.hpp"
#include "executor/runtime/learned_bounds.hpp"
#include "executor/runtime/progress.hpp"
#include "executor/sort/sort_task.hpp"
#include "planner/physical/scan_bounds.hpp"

namespace sortie::engine {

class PartitionedRows;
class Snapshot;

/// Connects a node that learns which values it wants to a source that can pass over the others.
struct ScanHint {
    ScannedColumn column;
    /// Either may be null. The bounds are for a table's groups, and the keys for each row.
    std::shared_ptr<LearnedBounds> bounds;
    std::shared_ptr<KeyFilter> keys = {};
    /// The rows may come in any order, and the sooner those first in this one do, the more can be dropped.
    std::optional<Direction> best_first = {};
};
using ScanHints = std::vector<ScanHint>;

// Sources.

StagePtr make_seq_scan(const Site& site, const Snapshot& snapshot, const ScanHints& hints,
                       Progress& progress);
StagePtr make_index_scan(const Site& site, const Snapshot& snapshot, Progress& progress);
StagePtr make_source_scan(const Site& site, Progress& progress);
StagePtr make_values(const Site& site);
/// `rows` is not called until the first wave.
StagePtr make_shared_scan(const Site& site, std::vector<std::size_t> fields,
                          std::function<const PartitionedRows&()> rows);
StagePtr make_work_table_scan(const Site& site);
/// `build` is called for each input when its turn comes, so that only one holds memory at a time.
StagePtr make_append(const Site& site, std::function<StagePtr(const PhysicalPlan&)> build);

// Steps.

StagePtr make_filter(const Site& site, StagePtr input);
StagePtr make_project(const Site& site, StagePtr input);
StagePtr make_lookup_join(const Site& site, StagePtr left);
/// It tells each of its keys' values to the filter beside it in `filters`, which may be null.
StagePtr make_hash_join(const Site& site, StagePtr left, StagePtr right,
                        std::vector<std::shared_ptr<KeyFilter>> filters);
/// `left` is called once the right rows are stored, and told whether its own are worth sorting.
StagePtr make_sweep_join(const Site& site, std::function<StagePtr(bool is_sorted)> left, StagePtr right);
StagePtr make_project_set(const Site& site, StagePtr input);
/// Goes right above a source. Does nothing unless some of the hints are for it.
StagePtr make_key_filter(const Site& site, const ScanHints& hints, StagePtr source);
StagePtr make_sorted_aggregate(const Site& site, StagePtr input);
StagePtr make_window(const Site& site, StagePtr input);
StagePtr make_unique(const Site& site, StagePtr input);
StagePtr make_incremental_sort(const Site& site, SortBound bound, StagePtr input);
/// Goes below the site's sort. Does nothing unless that has a GroupLimit.
StagePtr make_group_limit(const Site& site, StagePtr input);

struct RowLimit {
    std::size_t offset = 0;
    std::optional<std::size_t> count;
};
RowLimit evaluate_limit(const Limit& limit, Environment& environment);
StagePtr make_limit(const Site& site, RowLimit limit, StagePtr input);

// Sinks, which then are sources.

StagePtr make_plain_aggregate(const Site& site, StagePtr input);
StagePtr make_hash_aggregate(const Site& site, StagePtr input);
/// It tells its threshold to `first_keys`, which may be null.
StagePtr make_full_sort(const Site& site, SortBound bound, StagePtr input,
                        std::shared_ptr<LearnedBounds> first_keys, Progress& progress);
StagePtr make_grouped_sort(const Site& site, StagePtr input, Progress& progress);
StagePtr make_divided_window(const Site& site, StagePtr input);
/// `build` is called for the first input once, and for the second in each iteration.
StagePtr make_recursive_union(const Site& site,
                              std::function<StagePtr(const PhysicalPlan&, Environment&)> build);
/// Its one morsel is all that `rows` gives.
StagePtr make_stream(OperatorPtr rows);

/// The task of the site's sort, for one lane that has all of its share.
SortTask sort_task(const Site& site, SortBound bound);

}  // namespace sortie::engine
