#include "executor/nodes/builder.hpp"

#include "executor/nodes/index_stretches.hpp"
#include "executor/nodes/lane_builder.hpp"
#include "executor/nodes/lanes.hpp"
#include "executor/nodes/operators.hpp"
#include "executor/nodes/partitioned_sort.hpp"
#include "executor/sort/sort_lane.hpp"
#include "storage/heap/heap_scan.hpp"

namespace sortie::engine {
namespace {

/// Chooses the operator for each kind of node.
struct Builder {
    const Plan& plan;
    const BuildRequest& request;
    Runtime& runtime;

    OperatorPtr input(std::size_t which = 0) const { return build_for(plan.inputs[which], {}, runtime); }
    OperatorPtr sorted_input() const { return request.is_for_lane() ? passing_on() : input(); }
    OperatorPtr passing_on() const { return build_for(plan.inputs[0], request, runtime); }

    OperatorPtr operator()(const Scan& scan) const {
        if (scan.access)
            return make_index_scan(plan,
                                   request.stretch ? request.stretch : IndexStretches(plan, runtime).open(),
                                   request.lanes, runtime);
        std::shared_ptr<HeapCursor> own;
        std::shared_ptr<HeapCursor>& cursor = request.scan ? request.scan->heap : own;
        if (!cursor)
            cursor = std::make_shared<HeapCursor>(runtime.snapshot, *scan.table, WantedFields(scan.fields));
        return make_heap_scan(plan, cursor, runtime);
    }
    OperatorPtr operator()(const SourceScan&) const {
        RowStream* own = nullptr;
        return make_source_scan(plan, request.scan && request.lanes > 1 ? request.scan->source : own,
                                runtime);
    }
    OperatorPtr operator()(const SharedScan&) const { return make_shared_scan(plan, runtime); }
    OperatorPtr operator()(const Values&) const { return make_values(plan, runtime); }
    OperatorPtr operator()(const Filter&) const { return make_filter(plan, passing_on(), runtime); }
    OperatorPtr operator()(const Project&) const { return make_project(plan, passing_on(), runtime); }
    OperatorPtr operator()(const Window&) const { return make_window(plan, sorted_input(), runtime); }
    OperatorPtr operator()(const Unique&) const { return make_unique(plan, input(), runtime); }
    OperatorPtr operator()(const Append&) const { return make_append(plan, runtime); }

    OperatorPtr operator()(const Join& join) const {
        return join.lookup ? make_lookup_join(plan, input(), runtime)
                           : make_hash_join(plan, input(0), input(1), runtime);
    }
    OperatorPtr operator()(const Aggregate& aggregate) const {
        return aggregate.hashed ? make_hash_aggregate(plan, input(), runtime)
                                : make_group_aggregate(plan, sorted_input(), runtime);
    }
    OperatorPtr operator()(const Limit& limit) const {
        const RowLimit rows = evaluate_limit(limit, runtime);
        return make_limit(plan, rows, build_for(plan.inputs[0], {bound_below(plan, rows)}, runtime), runtime);
    }
    OperatorPtr operator()(const Sort& sort) const {
        if (request.partitions) return request.partitions->make_reader();
        SortTask task = sort_task(plan, request.bound, runtime);
        if (sort.presorted > 0) return make_incremental_sort(plan, std::move(task), sorted_input(), runtime);
        std::vector<OperatorPtr> lanes = build_sort_inputs(plan, task, runtime);
        return make_sort(plan, std::move(task), std::move(lanes), runtime);
    }
};

}  // namespace

OperatorPtr build_operator(const Plan& plan, Runtime& runtime) { return build_for(plan, {}, runtime); }

OperatorPtr build_for(const Plan& plan, const BuildRequest& request, Runtime& runtime) {
    if (const Lanes lanes = request.is_for_lane() ? Lanes() : lanes_of(plan, runtime); lanes.source)
        return build_in_lanes(plan, lanes, runtime);
    OperatorPtr built = std::visit(Builder{plan, request, runtime}, plan.node);
    if (!runtime.instrument) return built;
    return make_measured(plan, std::move(built), request.lanes, runtime);
}

}  // namespace sortie::engine
