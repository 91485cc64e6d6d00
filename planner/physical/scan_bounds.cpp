#include "planner/physical/scan_bounds.hpp"

#include "planner/physical/node_traits.hpp"
#include "storage/catalog/table.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

struct SourceTracer {
    static constexpr std::size_t kMostSources = 32;

    bool may_pass_groups;
    std::vector<ScannedColumn> found;

    void trace(const PhysicalPlan& plan, ColumnId column, ScannedColumn way) {
        const std::size_t position = position_of(plan.output, column);
        // A volatile function must be called for as many rows as ever.
        bool calls_volatile = false;
        for_each_expression(
            plan, [&](const Expression& part) { calls_volatile = calls_volatile || is_volatile(part); });
        if (position == plan.output.size() || calls_volatile || found.size() == kMostSources) return;
        if (plan.inputs.empty()) {
            const auto* scan = plan.as<physical::HeapScan>();
            way.source = &plan;
            way.position = position;
            way.has_groups = scan && scan->table->sealed && position < scan->fields.size();
            return found.push_back(way);
        }
        if (const auto* project = plan.as<Project>()) {
            if (const auto below = plain_column(project->expressions[position]))
                trace(plan.inputs[0], *below, way);
            return;
        }
        if (plan.as<Append>()) {
            for (const PhysicalPlan& input : plan.inputs) trace(input, input.output[position], way);
            return;
        }
        way.has_work_above = true;
        if (const auto* join = plan.as<physical::HashJoin>()) return trace_join(plan, *join, column, way);
        if (plan.as<Filter>() || plan.as<physical::Gather>() || plan.as<physical::LookupJoin>())
            return trace(plan.inputs[0], column, way);
        way.is_grouped_above = true;
        if (may_pass_groups && keeps_values_apart(plan, column)) trace(plan.inputs[0], column, way);
    }

    void trace_join(const PhysicalPlan& plan, const Join& join, ColumnId column, const ScannedColumn& way) {
        const bool is_left = contains(plan.inputs[0].output, column);
        const bool may_be_padded =
            join.kind == JoinKind::kFull || join.kind == (is_left ? JoinKind::kRight : JoinKind::kLeft);
        if (may_be_padded) return;
        trace(plan.inputs[!is_left], column, way);
        if (join.kind != JoinKind::kInner && join.kind != JoinKind::kSemi &&
            join.kind != JoinKind::kRightSemi)
            return;
        for (const JoinKey& key : join.keys) {
            if (plain_column(is_left ? key.left : key.right) == column)
                return trace(plan.inputs[is_left], *plain_column(is_left ? key.right : key.left), way);
        }
    }

    /// Whether what it makes of the rows that have one value does not depend on those with another.
    static bool keeps_values_apart(const PhysicalPlan& plan, ColumnId column) {
        if (const auto* aggregate = plan.as<Aggregate>()) return contains(aggregate->groups, column);
        if (const auto* window = plan.as<Window>()) return contains(window->partition, column);
        if (const auto* unique = plan.as<Unique>()) return contains(unique->keys, column);
        return plan.as<Sort>() != nullptr;
    }
};

}  // namespace

std::vector<ScanBound> find_scan_bounds(std::span<const std::size_t> fields, std::span<const ColumnId> output,
                                        const Conjuncts& conjuncts) {
    std::vector<ScanBound> bounds;
    const auto add = [&](std::optional<ColumnId> column, Meaning meaning, Expression value) {
        const std::size_t position = column ? position_of(output, *column) : output.size();
        if (position < fields.size()) bounds.push_back({fields[position], meaning, std::move(value)});
    };
    const ColumnSet columns = set_of(output);
    for (const Expression& conjunct : conjuncts) {
        const Meaning meaning = meaning_of(conjunct);
        const auto* list = conjunct.as<InList>();
        if (const std::optional<Comparison> test = as_comparison(conjunct, columns)) {
            const bool is_range =
                test->meaning != Meaning::kNotEqual && test->meaning != Meaning::kNotDistinct;
            if (is_range && !has_subquery(*test->value)) add(test->column, test->meaning, *test->value);
        } else if (meaning == Meaning::kIsNull || meaning == Meaning::kIsNotNull) {
            add(plain_column(conjunct.args[0]), meaning, {conjunct.args[0].type, Constant{}});
        } else if (list != nullptr && !list->values->empty()) {
            const Expression& operand = conjunct.args[0];
            add(plain_column(operand), Meaning::kGreaterOrEqual,
                {operand.type, Constant{list->values->front()}});
            add(plain_column(operand), Meaning::kLessOrEqual, {operand.type, Constant{list->values->back()}});
        }
    }
    return bounds;
}

std::vector<ScannedColumn> trace_to_sources(const PhysicalPlan& plan, ColumnId column, bool may_pass_groups) {
    SourceTracer tracer{may_pass_groups, {}};
    tracer.trace(plan, column, {});
    return std::move(tracer.found);
}

}  // namespace sortie::engine
