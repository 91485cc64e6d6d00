#include "session/explain/plan_description.hpp"

#include <fmt/ranges.h>

#include "planner/physical/node_traits.hpp"
#include "planner/plan/aggregate_order.hpp"
#include "planner/plan/rewriting.hpp"
#include "session/explain/plan_printer.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {
namespace {

const char* join_kind_name(JoinKind kind) {
    switch (kind) {
        case JoinKind::kLeft: return "Left";
        case JoinKind::kRight: return "Right";
        case JoinKind::kFull: return "Full";
        case JoinKind::kSemi: return "Semi";
        case JoinKind::kAnti: return "Anti";
        case JoinKind::kMark: return "Mark";
        case JoinKind::kRightSemi: return "Right Semi";
        case JoinKind::kRightAnti: return "Right Anti";
        case JoinKind::kInner: break;
    }
    return "Inner";
}

std::string as_row(const std::vector<std::string>& fields) {
    return fields.size() == 1 ? fields[0] : fmt::format("ROW({})", fmt::join(fields, ", "));
}

/// Describes one node that is not folded into another.
struct NodeDescriber {
    const PhysicalPlan& plan;
    const PlanPrinter& printer;
    const ExplainedRun* run;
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
        const auto* indexed = plan.as<physical::IndexScan>();
        set_type(indexed ? "Index Scan" : "Seq Scan");
        if (indexed) describe_index(indexed->access, *scan.table);
        const bool has_alias = !scan.alias.empty() && scan.alias != scan.table->name;
        node.heading += " on " + scan.table->name + (has_alias ? " " + scan.alias : "");
        add("Relation Name", scan.table->name, kInHeading);
    }
    void describe_index(const IndexAccess& access, const Table& table) const {
        node.heading += (access.backward ? " Backward using " : " using ") + access.index->name;
        add("Index Name", access.index->name, kInHeading);
        add("Scan Direction", std::string(access.backward ? "Backward" : "Forward"), kInHeading);
        std::string condition;
        const auto append = [&](std::size_t first, std::size_t keys, std::string_view sign,
                                std::string_view value) {
            std::vector<std::string> names;
            for (const IndexKey& key : std::span(access.index->keys).subspan(first, keys))
                names.push_back(table.columns[key.column].name);
            condition +=
                fmt::format("{}({} {} {})", condition.empty() ? "" : " AND ", as_row(names), sign, value);
        };
        for (std::size_t key = 0; const auto& [meaning, value] : access.points) {
            const bool is_null = meaning == Meaning::kNotDistinct && is_null_constant(value);
            append(key++, 1,
                   is_null                          ? "IS"
                   : meaning == Meaning::kEqualsAny ? "= ANY"
                                                    : predicate_function(meaning).name,
                   printer.expression(value));
        }
        const auto append_bound = [&](const IndexAccess::Bound& bound, std::string sign) {
            std::vector<std::string> values;
            values.reserve(bound.values.size());
            for (const Expression& value : bound.values) values.push_back(printer.expression(value));
            append(access.points.size(), values.size(), bound.inclusive ? sign.append("=") : sign,
                   as_row(values));
        };
        if (access.lower) append_bound(*access.lower, ">");
        if (access.upper) append_bound(*access.upper, "<");
        if (access.prefix) append(access.points.size(), 1, "^@", printer.expression(*access.prefix));
        if (access.skips_nulls) append(access.points.size(), 1, "IS NOT", "NULL");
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
    void operator()(const WorkTableScan&) const { set_type("WorkTable Scan"); }
    void operator()(const ProjectSet&) const { set_type("ProjectSet"); }
    void operator()(const RecursiveUnion&) const {
        set_type("Recursive Union");
        add_memory();
    }
    void operator()(const Filter&) const {}
    void operator()(const Project&) const {}
    void operator()(const physical::Gather&) const {}
    void operator()(const Limit&) const { set_type("Limit"); }
    void operator()(const Unique&) const { set_type("Unique"); }
    void operator()(const Append&) const { set_type("Append"); }

    /// `method` is null for a nested loop.
    void set_join_type(JoinKind kind, const char* method) const {
        const std::string name = join_kind_name(kind);
        set_type(method != nullptr ? fmt::format("{} Join", method) : "Nested Loop");
        if (kind != JoinKind::kInner)
            node.heading = fmt::format("{} {} Join", method != nullptr ? method : "Nested Loop", name);
        add("Join Type", name, kInHeading);
    }
    void add_condition(std::string name, Conjuncts parts) const {
        if (!parts.empty()) add(std::move(name), printer.expression(all_of(std::move(parts))));
    }
    void describe_join(const Join& join, std::string name_of_keys, Conjuncts bounds) const {
        Conjuncts keys;
        for (const JoinKey& key : join.keys) keys.push_back(as_condition(key));
        add_condition(std::move(name_of_keys), std::move(keys));
        add_condition("Range Cond", std::move(bounds));
        add_keys("Nearest By", join.nearest);
        if (join.condition) add("Join Filter", printer.expression(*join.condition));
        if (join.mark_test) add("Mark", printer.expression(*join.mark_test));
        add_memory();
    }

    void operator()(const physical::LookupJoin& join) const { set_join_type(join.kind, nullptr); }
    void operator()(const Lateral& join) const { set_join_type(join.kind, nullptr); }

    void operator()(const physical::HashJoin& join) const {
        set_join_type(join.kind, join.keys.empty() ? nullptr : "Hash");
        describe_join(join, "Hash Cond", {});
    }

    void operator()(const physical::SweepJoin& join) const {
        set_join_type(join.kind, !join.nearest.empty() ? "As-Of" : join.swept ? "Range" : "Merge");
        Conjuncts bounds;
        const auto add_bound = [&](ColumnId left, ColumnId right, bool is_upper, bool inclusive) {
            bounds.push_back(
                as_condition(Inequality{{{}, ColumnRef{left}}, {{}, ColumnRef{right}}, is_upper, inclusive}));
        };
        if (join.lower) add_bound(join.lower->left, *join.swept, false, join.lower->inclusive);
        if (join.upper) add_bound(join.upper->left, *join.swept, true, join.upper->inclusive);
        if (join.reach) add_bound(join.reach->left, join.reach->right, join.reach->is_downward, true);
        describe_join(join, "Merge Cond", std::move(bounds));
    }
    void operator()(const Window& window) const {
        set_type("WindowAgg");
        add_columns("Partition Key", window.partition);
        add_keys("Order Key", window.order);
        if (plan.as<physical::DividedWindow>()) add("Divided By", std::string("rows"));
        add_memory();
    }
    void operator()(const physical::AnySort& sort) const {
        const auto* incremental = plan.as<physical::IncrementalSort>();
        const auto* grouped = plan.as<physical::GroupedSort>();
        set_type(incremental ? "Incremental Sort" : "Sort");
        add_keys("Sort Key", sort.keys);
        if (incremental) add_keys("Presorted Key", std::span(sort.keys).first(incremental->presorted));
        if (grouped) add_keys("Grouped By", std::span(sort.keys).first(grouped->group_keys));
        if (sort.group_limit) add("Rows Wanted Per Group", sort.group_limit->rows);
        add_sort(sort.memory.blocks);
    }

    void operator()(const physical::HashAggregate& aggregate) const {
        set_type("Aggregate");
        node.heading = "HashAggregate";
        add("Strategy", std::string("Hashed"), kInHeading);
        add_columns("Group Key", aggregate.groups);
        add_memory();
    }

    void operator()(const physical::GroupAggregate& aggregate) const {
        set_type(is_ordered(aggregate) ? "Ordered Aggregate" : "Aggregate");
        add("Strategy", std::string(aggregate.groups.empty() ? "Plain" : "Sorted"), kInHeading);
        if (!is_ordered(aggregate) && !aggregate.groups.empty()) node.heading = "GroupAggregate";
        add_columns("Group Key", aggregate.groups);
        if (!is_ordered(aggregate)) return;

        const std::vector<GroupSort>& sorts = aggregate.sorts;
        add_keys("Presorted Key", aggregate.presorted);
        for (std::size_t i = 0; i < sorts.size(); ++i)
            add_keys(i == 0 ? "Sort Key" : fmt::format("Sort Key {}", i + 1), sorts[i].order);
        add_sort(sorts.empty() ? BlockSizes{0, 0, 0} : sorts[0].memory.blocks);
    }

    void add_sort(BlockSizes blocks) const {
        const MemoryReport report = run ? run->of(plan).memory : MemoryReport();
        if (report.sorts > 0) {
            const char* method = report.partitions > 0 ? "hash partitions"
                                 : report.runs > 0     ? "external merge"
                                 : report.is_top_n     ? "top-N"
                                                       : "in memory";
            add("Sort Method", fmt::format("{}{}", method, report.is_key_only ? ", keys only" : ""));
        }
        add("Initial Block Bytes", blocks.initial, kBlocksLine);
        add("Max Block Bytes", blocks.maximum, kBlocksLine);
        if (run == nullptr) return;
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
        if (run == nullptr) return;
        const MemoryReport& report = run->of(plan).memory;
        add("Peak Memory Bytes", report.peak_bytes, kMemoryLine);
        add("Spilled Bytes", report.spilled_bytes, report.spilled_bytes > 0 ? kSpillLine : kInHeading);
        if (report.spilled_bytes > 0) add("Spill IO", std::string(run->spill_method), kSpillLine);
    }
};

class PlanDescriber {
public:
    PlanDescriber(const PhysicalQuery& query, const ExplainedRun* run, ExplainDetail detail)
        : query_(query), run_(run), detail_(detail), printer_(query.columns) {}

    ExplainNode describe(const PhysicalPlan& top) {
        std::vector<const PhysicalPlan*> folded;
        const PhysicalPlan* plan = &top;
        for (; plan->as<Filter>() || plan->as<Project>() || plan->as<physical::Gather>();
             plan = plan->inputs.data()) {
            if (!plan->as<physical::Gather>()) folded.push_back(plan);
        }
        const PhysicalPlan& timed = folded.empty() ? *plan : *folded.front();

        ExplainNode node;
        for (const PhysicalPlan& input : plan->inputs) node.children.push_back(describe(input));
        const NodeDescriber describer{*plan, printer_, run_, node};
        std::visit(describer, plan->node);
        folded.push_back(plan);

        // The figures are those after the last filter, and before any later change of columns.
        const PhysicalPlan* counted = plan;
        std::string filters;
        for (; !folded.empty(); folded.pop_back()) {
            const PhysicalPlan& part = *folded.back();
            printer_.learn_columns(part);
            for_each_subquery(part, [&](const Expression& subquery) {
                add_subplan(query_.subplans.find(subquery.as<Subquery>()->plan.get())->second, "SubPlan",
                            node);
            });
            if (!part.as<Filter>()) continue;
            filters += (filters.empty() ? "" : " AND ") + printer_.expression(part.as<Filter>()->condition);
            counted = &part;
        }
        if (!filters.empty()) describer.add("Filter", filters);
        if (detail_.estimates) add_pipeline(describer);
        add_figures(describer, *counted, timed);
        if (run_ != nullptr && run_->measurements.timeline)
            add_timeline(describer, top, *run_->measurements.timeline);
        return node;
    }

    void add_subplan(const PhysicalPlan& plan, const std::string& name, ExplainNode& parent) {
        ExplainNode& child = parent.children.emplace_back(describe(plan));
        child.heading = name + ": " + child.heading;
        child.properties.push_back({"Subplan Name", name, kInHeading});
    }

private:
    /// Text has these only where they tell something new.
    void add_pipeline(const NodeDescriber& out) const {
        const PhysicalPlan& plan = out.plan;
        const bool begins = plan.inputs.empty() || plan.inputs[0].pipeline != plan.pipeline ||
                            plan.inputs[0].as<physical::Gather>();
        const ExplainLine line = begins ? kPipelineLine : kInHeading;
        out.add("Pipeline", plan.pipeline + 1, line);
        out.add("Workers Planned", query_.pipelines[plan.pipeline].workers, line);
        if (run_ != nullptr) out.add("Workers Used", run_->of(plan).workers, line);
        if (plan.share > 0) out.add("Memory Share Bytes", plan.share, kPipelineLine);
    }

    /// With the nodes above it, up to `top`, that are folded into it.
    static void add_timeline(const NodeDescriber& out, const PhysicalPlan& top, const Timeline& timeline) {
        std::vector<const PhysicalPlan*> nodes{&top};
        while (nodes.back() != &out.plan) nodes.push_back(nodes.back()->inputs.data());
        out.add("Slot Microseconds",
                std::chrono::duration<double, std::micro>(timeline.slot_length()).count(), kInHeading);
        out.add("Timeline", ExplainNode::Grid{timeline.shares_of(nodes)}, kInHeading);
    }

    void add_figures(const NodeDescriber& out, const PhysicalPlan& counted, const PhysicalPlan& timed) {
        const double rows = std::round(counted.estimate.rows);
        const double width = std::round(counted.estimate.width);
        if (detail_.estimates) {
            out.node.heading += fmt::format("  (rows={:.0f} width={:.0f})", rows, width);
            out.add("Plan Rows", rows, kInHeading);
            out.add("Plan Width", width, kInHeading);
        }
        if (run_ == nullptr) return;

        const NodeMeasurements& measured = run_->of(counted);
        const double loops = std::max(static_cast<double>(measured.loops), 1.0);
        const double actual_rows = std::round(static_cast<double>(measured.rows) / loops);
        const std::size_t actual_width =
            (measured.bytes + measured.rows / 2) / std::max<std::size_t>(measured.rows, 1);
        const double milliseconds =
            std::chrono::duration<double, std::milli>(run_->of(timed).time).count() / loops;
        const std::string time = detail_.times ? fmt::format("time={:.3f} ", milliseconds) : "";
        out.node.heading += measured.loops == 0 ? " (never executed)"
                                                : fmt::format(" (actual {}rows={:.0f} width={} loops={:.0f})",
                                                              time, actual_rows, actual_width, loops);
        if (detail_.times) out.add("Actual Total Time", milliseconds, kInHeading);
        out.add("Actual Rows", actual_rows, kInHeading);
        out.add("Actual Width", actual_width, kInHeading);
        out.add("Actual Loops", measured.loops == 0 ? 0 : loops, kInHeading);
    }

    const PhysicalQuery& query_;
    const ExplainedRun* run_;
    ExplainDetail detail_;
    PlanPrinter printer_;
};

}  // namespace

ExplainNode describe_query(const PhysicalQuery& query, const ExplainedRun* run, ExplainDetail detail) {
    PlanDescriber describer(query, run, detail);
    ExplainNode root = describer.describe(query.root);
    for (std::size_t number = 1; const PhysicalPlan& shared : query.shared) {
        describer.add_subplan(shared, fmt::format("CTE {}", number++), root);
    }
    return root;
}

}  // namespace sortie::engine
