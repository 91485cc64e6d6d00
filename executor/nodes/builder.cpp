#include "executor/nodes/builder.hpp"

#include "executor/nodes/index_stretches.hpp"
#include "executor/nodes/lanes.hpp"
#include "executor/nodes/operators.hpp"
#include "executor/nodes/partitioned_sort.hpp"
#include "executor/sort/sort_lane.hpp"
#include "storage/heap/heap_scan.hpp"

namespace sortie::engine {
namespace {

/// What the lanes of one scan share. The first to be built sets it.
struct DividedScan {
    std::shared_ptr<HeapCursor> heap;
    RowStream* source = nullptr;
};

/// What a node tells the nodes below it.
struct Request {
    /// From a Limit, for a Sort.
    SortBound bound;
    /// The node is one of this many copies, which divide a scan or a partitioned sort between them.
    std::size_t lanes = 1;
    DividedScan* scan = nullptr;
    PartitionedSort* partitions = nullptr;
    std::shared_ptr<IndexScan> stretch;

    bool is_for_lane() const { return partitions || stretch; }
};

OperatorPtr build_for(const Plan& plan, const Request& request, Runtime& runtime);

std::vector<OperatorPtr> build_lanes(const Plan& plan, const Request& request, Runtime& runtime) {
    std::vector<OperatorPtr> lanes;
    while (lanes.size() < request.lanes) lanes.push_back(build_for(plan, request, runtime));
    return lanes;
}

std::vector<OperatorPtr> build_sort_inputs(const Plan& sort, const SortTask& task, Runtime& runtime) {
    DividedScan scan;
    std::vector<OperatorPtr> inputs =
        build_lanes(sort.inputs[0], {.lanes = task.lanes, .scan = &scan}, runtime);
    if (const std::optional<GroupLimit>& limit = sort.as<Sort>()->group_limit) {
        for (OperatorPtr& input : inputs) input = make_group_limit(*limit, task, std::move(input), runtime);
    }
    return inputs;
}

OperatorPtr build_over_partitions(const Plan& top, const Plan& sort, Runtime& runtime) {
    const SortTask task = sort_task(sort, {}, runtime);
    const std::size_t count = task.lanes;
    const auto partitions =
        std::make_shared<PartitionedSort>(sort, task, build_sort_inputs(sort, task, runtime), runtime);
    std::vector<OperatorPtr> lanes =
        build_lanes(top, {.lanes = count, .partitions = partitions.get()}, runtime);
    if (count == 1) return std::move(lanes[0]);

    const auto start_once = [=, &top, &sort, &runtime, started = std::size_t{0}](std::size_t) mutable {
        const auto start = std::chrono::steady_clock::now();
        partitions->scatter();
        for (const Plan* plan = &top; runtime.instrument && plan != sort.inputs.data();
             plan = plan->inputs.data()) {
            runtime.measurements[plan].time += std::chrono::steady_clock::now() - start;
        }
        return started++ < count;
    };
    return make_gather(top, std::move(lanes), {start_once, false}, runtime);
}

OperatorPtr build_over_stretches(const Plan& top, Lanes division, Runtime& runtime) {
    const auto stretches = std::make_shared<IndexStretches>(*division.source, runtime);
    std::vector<std::shared_ptr<IndexScan>> scans;
    std::vector<OperatorPtr> lanes;
    while (lanes.size() < division.count) {
        scans.push_back(stretches->open());
        lanes.push_back(build_for(top, {.lanes = division.count, .stretch = scans.back()}, runtime));
    }
    const auto advance = [=](std::size_t lane) { return stretches->advance(*scans[lane]); };
    return make_gather(top, std::move(lanes), {advance, true}, runtime);
}

struct Builder {
    const Plan& plan;
    const Request& request;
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
        if (!cursor) cursor = std::make_shared<HeapCursor>(runtime.snapshot, *scan.table);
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

OperatorPtr build_for(const Plan& plan, const Request& request, Runtime& runtime) {
    if (const Lanes lanes = request.is_for_lane() ? Lanes() : lanes_of(plan, runtime); lanes.source) {
        return lanes.source->as<Sort>() ? build_over_partitions(plan, *lanes.source, runtime)
                                        : build_over_stretches(plan, lanes, runtime);
    }
    OperatorPtr built = std::visit(Builder{plan, request, runtime}, plan.node);
    if (!runtime.instrument) return built;
    return make_measured(plan, std::move(built), request.lanes, runtime);
}

}  // namespace

OperatorPtr build_operator(const Plan& plan, Runtime& runtime) { return build_for(plan, {}, runtime); }

}  // namespace sortie::engine
