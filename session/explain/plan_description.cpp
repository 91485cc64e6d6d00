#include "session/explain/plan_description.hpp"

#include "executor/aggregate/group_sorts.hpp"
#include "executor/nodes/lanes.hpp"
#include "executor/nodes/operators.hpp"
#include "planner/plan/aggregate_order.hpp"
#include "planner/plan/plan_printer.hpp"
#include "planner/plan/rewriting.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {
namespace {

constexpr std::array kJoinKindNames{"Inner", "Left", "Right", "Full", "Semi", "Anti", "Mark"};

/// Describes one node that is neither a Filter nor a Project.
struct NodeDescriber {
    const Plan& plan;
    SortBound bound;
    const PlanPrinter& printer;
    Runtime& runtime;
    ExplainNode& node;

    template <class T>
    void add(std::string name, T value, ExplainLine line = kOwnLine) const {
        if constexpr (std::is_arithmetic_v<T>) {
            node.properties.push_back({std::move(name), static_cast<double>(value), line});
        } else {
            node.properties.push_back({std::move(name), std::move(value), line});
        }
    }
    void set_type(const std::string& type) const {
        node.heading = type;
        add("Node Type", type, kInHeading);
    }
    void add_keys(std::string name, std::span<const SortKey> keys) const {
        ExplainNode::Texts texts;
        for (const SortKey& key : keys) texts.push_back(printer.key(key));
        if (!texts.empty()) add(std::move(name), std::move(texts));
    }
    void add_columns(std::string name, std::span<const ColumnId> columns) const {
        Ordering keys;
        for (const ColumnId id : columns) keys.push_back({id, {}});
        add_keys(std::move(name), keys);
    }

    void operator()(const Scan& scan) const {
        set_type(scan.access ? "Index Scan" : "Seq Scan");
        if (scan.access) describe_index(*scan.access, *scan.table);
        const bool has_alias = !scan.alias.empty() && scan.alias != scan.table->name;
        node.heading += " on " + scan.table->name + (has_alias ? " " + scan.alias : "");
        add("Relation Name", scan.table->name, kInHeading);
    }
    void describe_index(const IndexAccess& access, const Table& table) const {
        node.heading += (access.backward ? " Backward using " : " using ") + access.index->name;
        add("Index Name", access.index->name, kInHeading);
        add("Scan Direction", std::string(access.backward ? "Backward" : "Forward"), kInHeading);
        std::string condition;
        const auto append = [&](std::size_t key, std::string_view sign, const Expression& value) {
            condition += fmt::format("{}({} {} {})", condition.empty() ? "" : " AND ",
                                     table.columns[access.index->keys[key].column].name, sign,
                                     printer.expression(value));
        };
        for (std::size_t key = 0; key < access.equal.size(); ++key) append(key, "=", access.equal[key]);
        if (access.lower)
            append(access.equal.size(), access.lower->inclusive ? ">=" : ">", access.lower->value);
        if (access.upper)
            append(access.equal.size(), access.upper->inclusive ? "<=" : "<", access.upper->value);
        if (!condition.empty()) add("Index Cond", condition);
    }
    void operator()(const SourceScan& scan) const {
        set_type("Function Scan");
        node.heading += " on " + scan.source->name();
        add("Function Name", scan.source->name(), kInHeading);
    }
    void operator()(const SharedScan& scan) const {
        set_type("CTE Scan");
        add("CTE Number", scan.index + 1);
    }
    void operator()(const Values&) const { set_type(plan.output.empty() ? "Result" : "Values Scan"); }
    void operator()(const Filter&) const {}
    void operator()(const Project&) const {}
    void operator()(const Limit&) const { set_type("Limit"); }
    void operator()(const Unique&) const { set_type("Unique"); }
    void operator()(const Append&) const { set_type("Append"); }

    void operator()(const Join& join) const {
        const std::string kind = kJoinKindNames[static_cast<std::size_t>(join.kind)];
        set_type(join.keys.empty() ? "Nested Loop" : "Hash Join");
        if (join.kind != JoinKind::kInner)
            node.heading = (join.keys.empty() ? "Nested Loop " : "Hash ") + kind + " Join";
        add("Join Type", kind, kInHeading);
        Conjuncts keys;
        std::ranges::transform(join.keys, std::back_inserter(keys), as_condition);
        if (!keys.empty()) add("Hash Cond", printer.expression(*join_conjuncts(keys)));
        if (join.condition) add("Join Filter", printer.expression(*join.condition));
        if (join.mark_test) add("Mark", printer.expression(*join.mark_test));
        if (!join.lookup) add_memory();
    }
    void operator()(const Window& window) const {
        set_type("WindowAgg");
        add_columns("Partition Key", window.partition);
        add_keys("Order Key", window.order);
        add_memory();
    }
    void operator()(const Sort& sort) const {
        set_type(sort.presorted > 0 ? "Incremental Sort" : "Sort");
        add_keys("Sort Key", sort.keys);
        add_keys("Presorted Key", std::span(sort.keys).first(sort.presorted));
        add_keys("Grouped By", std::span(sort.keys).first(sort.group_keys));
        if (sort.group_limit) add("Rows Wanted Per Group", sort.group_limit->rows);
        add_sort(sort_task(plan, bound, runtime));
    }
    void operator()(const Aggregate& aggregate) const {
        set_type(is_ordered(aggregate) ? "Ordered Aggregate" : "Aggregate");
        add("Strategy",
            std::string(aggregate.hashed           ? "Hashed"
                        : aggregate.groups.empty() ? "Plain"
                                                   : "Sorted"),
            kInHeading);
        if (!is_ordered(aggregate) && !aggregate.groups.empty())
            node.heading = aggregate.hashed ? "HashAggregate" : "GroupAggregate";
        add_columns("Group Key", aggregate.groups);
        if (aggregate.hashed) add_memory();
        if (!is_ordered(aggregate)) return;
        const std::vector<GroupSort> sorts = plan_group_sorts(plan, runtime.query);
        add_keys("Presorted Key", aggregate.presorted);
        for (std::size_t i = 0; i < sorts.size(); ++i)
            add_keys(i == 0 ? "Sort Key" : fmt::format("Sort Key {}", i + 1), sorts[i].order);
        add_sort(sorts.empty()
                     ? std::nullopt
                     : std::optional(group_sort_task(
                           plan, sorts[0], share_of_each_lane(plan, runtime) / sorts.size(), runtime)));
    }

    void add_sort(const std::optional<SortTask>& task) const {
        const BlockSizes blocks =
            task ? plan_lane_memory(*task, runtime.settings).blocks : BlockSizes{0, 0, 0};
        const MemoryReport& report = runtime.measurements[&plan].memory;
        if (report.sorts > 0) {
            const char* method = report.partitions > 0 ? "hash partitions"
                                 : report.runs > 0     ? "external merge"
                                 : report.is_top_n     ? "top-N"
                                                       : "in memory";
            add("Sort Method", fmt::format("{}{}", method, report.is_key_only ? ", keys only" : ""));
        }
        add("Initial Block Bytes", blocks.initial, kBlocksLine);
        add("Max Block Bytes", blocks.maximum, kBlocksLine);
        if (!runtime.instrument) return;
        add("Blocks Allocated", report.blocks_allocated, kBlocksLine);
        add("Block Bytes", report.block_bytes, kInHeading);
        add("Sorts", report.sorts, kInHeading);
        add("Threads", report.threads, kMemoryLine);
        if (report.partitions > 0) add("Partitions", report.partitions, kMemoryLine);
        add("Row Bytes", report.row_bytes, kMemoryLine);
        add_memory();
        add("Runs", report.runs, report.runs > 0 ? kSpillLine : kInHeading);
        add("Merge Passes", report.merge_passes, report.runs > 0 ? kSpillLine : kInHeading);
    }
    void add_memory() const {
        if (!runtime.instrument) return;
        const MemoryReport& report = runtime.measurements[&plan].memory;
        add("Peak Memory Bytes", report.peak_bytes, kMemoryLine);
        add("Spilled Bytes", report.spilled_bytes, report.spilled_bytes > 0 ? kSpillLine : kInHeading);
        if (report.spilled_bytes > 0) add("Spill IO", std::string(runtime.spill.method_in_use()), kSpillLine);
    }
};

class PlanDescriber {
public:
    PlanDescriber(Runtime& runtime, ExplainDetail detail)
        : runtime_(runtime), detail_(detail), printer_(runtime.query) {}

    ExplainNode describe(const Plan& top, SortBound bound = {}) {
        std::vector<const Plan*> folded;
        const Plan* plan = &top;
        for (; plan->as<Filter>() || plan->as<Project>(); plan = plan->inputs.data()) folded.push_back(plan);

        ExplainNode node;
        for (const Plan& input : plan->inputs) node.children.push_back(describe(input, bound_of(*plan)));
        const NodeDescriber describer{*plan, bound, printer_, runtime_, node};
        std::visit(describer, plan->node);
        folded.push_back(plan);

        // The figures are those after the last filter, and before any later change of columns.
        const Plan* counted = plan;
        std::string filters;
        for (; !folded.empty(); folded.pop_back()) {
            const Plan& part = *folded.back();
            printer_.learn_columns(part);
            for_each_subquery(part, [&](const Plan& subquery) { add_subplan(subquery, "SubPlan", node); });
            if (!part.as<Filter>()) continue;
            filters += (filters.empty() ? "" : " AND ") + printer_.expression(part.as<Filter>()->condition);
            counted = &part;
        }
        if (!filters.empty()) describer.add("Filter", filters);
        add_figures(describer, *counted, top);
        return node;
    }

    void add_subplan(const Plan& plan, const std::string& name, ExplainNode& parent) {
        ExplainNode& child = parent.children.emplace_back(describe(plan));
        child.heading = name + ": " + child.heading;
        child.properties.push_back({"Subplan Name", name, kInHeading});
    }

private:
    /// Only where that takes no evaluating, which EXPLAIN alone must not do.
    SortBound bound_of(const Plan& plan) {
        bool is_known = plan.as<Limit>() != nullptr;
        for_each_expression(plan,
                            [&](const Expression& part) { is_known = is_known && part.as<Constant>(); });
        return is_known ? bound_below(plan, evaluate_limit(*plan.as<Limit>(), runtime_)) : SortBound();
    }

    void add_figures(const NodeDescriber& out, const Plan& counted, const Plan& timed) {
        const double rows = std::round(counted.estimate.rows);
        const double width = std::round(counted.estimate.width);
        if (detail_.estimates) {
            out.node.heading += fmt::format("  (rows={:.0f} width={:.0f})", rows, width);
            out.add("Plan Rows", rows, kInHeading);
            out.add("Plan Width", width, kInHeading);
        }
        if (!runtime_.instrument) return;

        const NodeMeasurements& measured = runtime_.measurements[&counted];
        const double loops = std::max(std::round(measured.loops), 1.0);
        const double actual_rows = std::round(static_cast<double>(measured.rows) / loops);
        const std::size_t actual_width =
            (measured.bytes + measured.rows / 2) / std::max<std::size_t>(measured.rows, 1);
        const double milliseconds =
            std::chrono::duration<double, std::milli>(runtime_.measurements[&timed].time).count() / loops;
        const std::string time = detail_.times ? fmt::format("time={:.3f} ", milliseconds) : "";
        out.node.heading += measured.loops == 0 ? " (never executed)"
                                                : fmt::format(" (actual {}rows={:.0f} width={} loops={:.0f})",
                                                              time, actual_rows, actual_width, loops);
        if (detail_.times) out.add("Actual Total Time", milliseconds, kInHeading);
        out.add("Actual Rows", actual_rows, kInHeading);
        out.add("Actual Width", actual_width, kInHeading);
        out.add("Actual Loops", measured.loops == 0 ? 0 : loops, kInHeading);
    }

    Runtime& runtime_;
    ExplainDetail detail_;
    PlanPrinter printer_;
};

}  // namespace

ExplainNode describe_query(Runtime& runtime, ExplainDetail detail) {
    PlanDescriber describer(runtime, detail);
    ExplainNode root = describer.describe(runtime.query.root);
    for (std::size_t number = 1; const Plan& shared : runtime.query.shared) {
        describer.add_subplan(shared, fmt::format("CTE {}", number++), root);
    }
    return root;
}

}  // namespace sortie::engine
