#include "planner/physical/scan_bounds.hpp"

#include "planner/physical/node_traits.hpp"
#include "storage/catalog/table.hpp"
#include "types/positions.hpp"

namespace sortie::engine {

std::vector<ScanBound> find_scan_bounds(const Scan& scan, std::span<const ColumnId> output,
                                        const Conjuncts& conjuncts) {
    std::vector<ScanBound> bounds;
    if (!scan.table->sealed) return bounds;
    const auto add = [&](std::optional<ColumnId> column, Meaning meaning, Expression value) {
        const std::size_t position = column ? position_of(output, *column) : output.size();
        if (position < scan.fields.size())
            bounds.push_back({scan.fields[position], meaning, std::move(value)});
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

std::optional<ScannedColumn> trace_to_scan(const PhysicalPlan& plan, ColumnId column) {
    const std::size_t position = position_of(plan.output, column);
    if (position == plan.output.size()) return {};
    if (const auto* scan = plan.as<physical::HeapScan>()) {
        if (!scan->table->sealed || position >= scan->fields.size()) return {};
        return ScannedColumn{&plan, scan->fields[position]};
    }

    // A volatile function must be called for as many rows as ever.
    bool calls_volatile = false;
    for_each_expression(
        plan, [&](const Expression& part) { calls_volatile = calls_volatile || is_volatile(part); });
    if (calls_volatile) return {};

    if (const auto* project = plan.as<Project>()) {
        const std::optional<ColumnId> below = plain_column(project->expressions[position]);
        return below ? trace_to_scan(plan.inputs[0], *below) : std::nullopt;
    }
    if (const auto* join = plan.as<physical::HashJoin>()) {
        if (join->kind == JoinKind::kRight || join->kind == JoinKind::kFull) return {};
        const std::optional<ScannedColumn> left = trace_to_scan(plan.inputs[0], column);
        return left || join->kind != JoinKind::kInner ? left : trace_to_scan(plan.inputs[1], column);
    }
    const bool passes_rows_on =
        plan.as<Filter>() || plan.as<physical::Gather>() || plan.as<physical::LookupJoin>();
    return passes_rows_on ? trace_to_scan(plan.inputs[0], column) : std::nullopt;
}

}  // namespace sortie::engine
