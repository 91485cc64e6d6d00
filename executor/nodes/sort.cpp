#include "executor/nodes/lanes.hpp"
#include "executor/nodes/operators.hpp"
#include "executor/runtime/drain.hpp"
#include "executor/sort/sorter.hpp"
#include "planner/plan/divisibility.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kLargestBound = 1 << 20;  // beyond this, pruning costs more than sorting everything

class SortOperator final : public Operator {
public:
    SortOperator(const Plan& plan, SortTask task, std::vector<OperatorPtr> inputs, Runtime& runtime)
        : plan_(plan),
          runtime_(runtime),
          inputs_(std::move(inputs)),
          sorter_(std::move(task), runtime.context, runtime) {}

    Batch* next() override {
        if (!inputs_.empty()) sort_input();
        runtime_.meter.update(plan_, [&] { return sorter_.progress(); });
        return sorter_.next();
    }

    void report(MemoryReport& report) const override { sorter_.report(report); }

private:
    void sort_input() {
        drain_together(inputs_, runtime_.workers, [&](Batch& batch, std::size_t lane) {
            sorter_.add(batch, all_rows(batch.size()), lane);
        });
        sorter_.finish();
    }

    const Plan& plan_;
    Runtime& runtime_;
    std::vector<OperatorPtr> inputs_;
    Sorter sorter_;
};

}  // namespace

SortBound bound_below(const Plan& limit_plan, RowLimit limit) {
    const Plan* input = limit_plan.inputs.data();
    while (input->as<Project>()) input = input->inputs.data();
    if (!input->as<Sort>() || limit.count.value_or(0) == 0) return {};
    // A sort by more keys than the Limit's would drop rows that tie for the Limit.
    const ColumnSet ties = set_of(limit_plan.as<Limit>()->ties);
    if (!ties.empty() && !std::ranges::includes(ties, set_of(columns_of(input->as<Sort>()->keys)))) return {};
    return {limit.offset + *limit.count, !ties.empty()};
}

SortTask sort_task(const Plan& plan, SortBound bound, const Runtime& runtime) {
    const Sort& sort = *plan.as<Sort>();
    SortTask task{runtime.types_of(plan.output), first_positions(plan.output.size())};
    for (const SortKey& key : sort.keys)
        task.keys.push_back({position_of(plan.output, key.column), key.direction});
    if (bound.rows && *bound.rows <= kLargestBound) task.bound = bound.rows;
    task.with_ties = bound.with_ties;
    task.expected_rows = rows_per_sort(plan);
    task.expected_width = plan.estimate.width;
    task.share = share_of_each_lane(plan, runtime);
    if (const std::size_t lanes = partitioned_lanes(plan, runtime); lanes > 0) {
        task.lanes = lanes;
    } else if (sort.presorted == 0 && !sort.stable) {
        const std::size_t useful =
            std::min(divisible_pages(plan.inputs[0]) / kPagesPerLane, task.share / kMemoryPerLane);
        task.lanes = std::clamp<std::size_t>(useful, 1, runtime.settings.threads);
    }
    return task;
}

OperatorPtr make_sort(const Plan& plan, SortTask task, std::vector<OperatorPtr> inputs, Runtime& runtime) {
    return std::make_unique<SortOperator>(plan, std::move(task), std::move(inputs), runtime);
}

}  // namespace sortie::engine
