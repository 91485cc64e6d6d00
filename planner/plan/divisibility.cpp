#include "planner/plan/divisibility.hpp"

#include "planner/plan/traversal.hpp"
#include "storage/buffer/page.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {
namespace {

bool needs_its_own_thread(const Expression& part) {
    const auto* call = part.as<Call>();
    return part.as<Subquery>() ||
           (call && (call->function->state || call->function->volatility == Volatility::kVolatile));
}

}  // namespace

bool runs_on_any_thread(const Plan& node) {
    bool can = true;
    for_each_expression(node, [&](const Expression& expression) {
        // An aggregate hands its grouping columns to a fraction through the query's shared state.
        const bool reads_group = node.as<Aggregate>() && !columns_read(expression).empty();
        can = can && !reads_group && !any_part(expression, needs_its_own_thread);
    });
    return can;
}

std::size_t divisible_pages(const Plan& plan) {
    if (const auto* scan = plan.as<Scan>()) return scan->access ? 0 : scan->table->pages;
    if (const auto* scan = plan.as<SourceScan>()) return scan->source->divisible_bytes() / kPageBytes;
    const bool is_divisible = (plan.as<Filter>() || plan.as<Project>()) && runs_on_any_thread(plan);
    return is_divisible ? divisible_pages(plan.inputs[0]) : 0;
}

}  // namespace sortie::engine
