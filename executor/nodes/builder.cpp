#include "executor/nodes/builder.hpp"

#include "executor/nodes/operators.hpp"
#include "executor/nodes/partitioned_sort.hpp"
#include "executor/sort/sort_lane.hpp"
#include "planner/plan/divisibility.hpp"
#include "storage/heap/heap_scan.hpp"

namespace sortie::engine {
namespace {

/// Counts and times another operator for EXPLAIN ANALYZE.
class MeasuredOperator final : public Operator {
public:
    MeasuredOperator(OperatorPtr inner, const Plan& plan, std::size_t lanes, Runtime& runtime)
        : inner_(std::move(inner)),
          packer_(runtime.types_of(plan.output)),
          total_(runtime.measurements[&plan]),
          lanes_(lanes) {}

    // Lanes run on several threads but are destroyed on one, so the totals are added up here.
    ~MeasuredOperator() override {
        total_.loops += has_run_ ? 1.0 / static_cast<double>(lanes_) : 0;
        total_.rows += rows_;
        total_.bytes += bytes_;
        total_.time += time_ / lanes_;
        const std::size_t other_lanes = lanes_ > 1 ? std::exchange(total_.memory.peak_bytes, 0) : 0;
        inner_->report(total_.memory);
        total_.memory.peak_bytes += other_lanes;
    }

    Batch* next() override {
        has_run_ = true;
        const auto start = std::chrono::steady_clock::now();
        Batch* batch = inner_->next();
        time_ += std::chrono::steady_clock::now() - start;
        if (batch == nullptr) return nullptr;
        RowSizes sizes;
        packer_.measure(*batch, all_rows(batch->size()), sizes.data());
        for (std::size_t row = 0; row < batch->size(); ++row) bytes_ += sizes[row];
        rows_ += batch->size();
        return batch;
    }

private:
    OperatorPtr inner_;
    RowPacker packer_;
    NodeMeasurements& total_;
    std::size_t lanes_;
    bool has_run_ = false;
    std::size_t rows_ = 0;
    std::size_t bytes_ = 0;
    std::chrono::nanoseconds time_{};
};

/// What a node tells the nodes below it.
struct Request {
    /// From a Limit, for a Sort.
    SortBound bound;
    /// The node is one of this many copies, which divide a scan or a partitioned sort between them.
    std::size_t lanes = 1;
    std::shared_ptr<HeapCursor>* cursor = nullptr;
    PartitionedSort* partitions = nullptr;
};

OperatorPtr build_for(const Plan& plan, const Request& request, Runtime& runtime);

std::vector<OperatorPtr> build_lanes(const Plan& plan, const Request& request, Runtime& runtime) {
    std::vector<OperatorPtr> lanes;
    while (lanes.size() < request.lanes) lanes.push_back(build_for(plan, request, runtime));
    return lanes;
}

std::vector<OperatorPtr> build_sort_inputs(const Plan& sort, const SortTask& task, Runtime& runtime) {
    std::shared_ptr<HeapCursor> cursor;
    std::vector<OperatorPtr> inputs =
        build_lanes(sort.inputs[0], {.lanes = task.lanes, .cursor = &cursor}, runtime);
    if (const std::optional<GroupLimit>& limit = sort.as<Sort>()->group_limit) {
        for (OperatorPtr& input : inputs) input = make_group_limit(*limit, task, std::move(input), runtime);
    }
    return inputs;
}

/// The partitioned sort whose threads can also run this node and all between.
const Plan* partitioned_sort_under(const Plan& plan, const Runtime& runtime) {
    if (plan.as<Aggregate>() || plan.as<Window>()) {
        return partitioned_lanes(plan.inputs[0], runtime) > 0 ? plan.inputs.data() : nullptr;
    }
    const Plan* sort =
        plan.as<Filter>() || plan.as<Project>() ? partitioned_sort_under(plan.inputs[0], runtime) : nullptr;
    return sort && runs_on_any_thread(plan) ? sort : nullptr;
}

OperatorPtr build_over_partitions(const Plan& top, const Plan& sort, Runtime& runtime) {
    const SortTask task = sort_task(sort, {}, runtime);
    const std::size_t count = task.lanes;
    const auto partitions =
        std::make_shared<PartitionedSort>(sort, task, build_sort_inputs(sort, task, runtime), runtime);
    std::vector<OperatorPtr> lanes =
        build_lanes(top, {.lanes = count, .partitions = partitions.get()}, runtime);
    if (count == 1) return std::move(lanes[0]);

    const auto scatter = [partitions, &top, &sort, &runtime] {
        const auto start = std::chrono::steady_clock::now();
        partitions->scatter();
        for (const Plan* plan = &top; runtime.instrument && plan != sort.inputs.data();
             plan = plan->inputs.data()) {
            runtime.measurements[plan].time += std::chrono::steady_clock::now() - start;
        }
    };
    return make_gather(top, std::move(lanes), scatter, runtime);
}

struct Builder {
    const Plan& plan;
    const Request& request;
    Runtime& runtime;

    OperatorPtr input(std::size_t which = 0) const { return build_for(plan.inputs[which], {}, runtime); }
    OperatorPtr sorted_input() const { return request.partitions ? passing_on() : input(); }
    OperatorPtr passing_on() const { return build_for(plan.inputs[0], request, runtime); }

    OperatorPtr operator()(const Scan& scan) const {
        if (scan.access) return make_index_scan(plan, runtime);
        std::shared_ptr<HeapCursor> own;
        std::shared_ptr<HeapCursor>& cursor = request.cursor ? *request.cursor : own;
        if (!cursor) cursor = std::make_shared<HeapCursor>(runtime.snapshot, *scan.table);
        return make_heap_scan(plan, cursor, runtime);
    }
    OperatorPtr operator()(const SourceScan&) const { return make_source_scan(plan, runtime); }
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
        if (sort.presorted > 0) return make_incremental_sort(plan, std::move(task), input(), runtime);
        std::vector<OperatorPtr> lanes = build_sort_inputs(plan, task, runtime);
        return make_sort(plan, std::move(task), std::move(lanes), runtime);
    }
};

OperatorPtr build_for(const Plan& plan, const Request& request, Runtime& runtime) {
    if (const Plan* sort = request.partitions ? nullptr : partitioned_sort_under(plan, runtime)) {
        return build_over_partitions(plan, *sort, runtime);
    }
    OperatorPtr built = std::visit(Builder{plan, request, runtime}, plan.node);
    if (!runtime.instrument) return built;
    return std::make_unique<MeasuredOperator>(std::move(built), plan, request.lanes, runtime);
}

}  // namespace

OperatorPtr build_operator(const Plan& plan, Runtime& runtime) { return build_for(plan, {}, runtime); }

}  // namespace sortie::engine
