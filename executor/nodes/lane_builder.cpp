#include "executor/nodes/lane_builder.hpp"

#include "executor/nodes/index_stretches.hpp"
#include "executor/nodes/lanes.hpp"
#include "executor/nodes/operators.hpp"
#include "executor/nodes/partitioned_sort.hpp"
#include "executor/sort/sort_lane.hpp"

namespace sortie::engine {
namespace {

std::vector<OperatorPtr> build_lanes(const Plan& plan, const BuildRequest& request, Runtime& runtime) {
    std::vector<OperatorPtr> lanes;
    while (lanes.size() < request.lanes) lanes.push_back(build_for(plan, request, runtime));
    return lanes;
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

}  // namespace

std::vector<OperatorPtr> build_sort_inputs(const Plan& sort, const SortTask& task, Runtime& runtime) {
    DividedScan scan;
    std::vector<OperatorPtr> inputs =
        build_lanes(sort.inputs[0], {.lanes = task.lanes, .scan = &scan}, runtime);
    if (const std::optional<GroupLimit>& limit = sort.as<Sort>()->group_limit) {
        for (OperatorPtr& input : inputs) input = make_group_limit(*limit, task, std::move(input), runtime);
    }
    return inputs;
}

OperatorPtr build_in_lanes(const Plan& top, Lanes lanes, Runtime& runtime) {
    return lanes.source->as<Sort>() ? build_over_partitions(top, *lanes.source, runtime)
                                    : build_over_stretches(top, lanes, runtime);
}

}  // namespace sortie::engine
