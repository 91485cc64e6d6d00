#include "planner/physical/group_limits.hpp"

#include "planner/physical/ordering_rules.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

constexpr std::int64_t kLargestGroupLimit = 1000;  // each group's limit takes a word for each row
constexpr double kRowsDroppedToPay = 8;            // for each one kept

void limit_groups(PhysicalPlan& input, std::span<const ColumnId> groups, std::int64_t rows,
                  const Query& query, const Estimator& estimator) {
    auto* sort = input.as<physical::AnySort>();
    if (!sort || input.as<physical::IncrementalSort>() || rows < 1 || rows > kLargestGroupLimit) return;
    const std::size_t keys = leading_keys_among(sort->keys, groups);
    if (keys == sort->keys.size() || has_structure(query.columns[sort->keys[keys].column].type)) return;
    const double kept = estimator.count_groups(groups, input.estimate.rows) * static_cast<double>(rows);
    if (kept * kRowsDroppedToPay <= input.estimate.rows)
        sort->group_limit = {keys, static_cast<std::size_t>(rows)};
}

/// The highest rank of this Window node's that the conjunct lets pass.
std::optional<std::int64_t> highest_rank(const Expression& conjunct, const PhysicalPlan& plan) {
    const std::vector<WindowCall>& calls = plan.as<Window>()->calls;
    const auto ranks = std::span(plan.output).last(calls.size());
    const std::optional<Comparison> test = as_comparison(conjunct, set_of(ranks));
    if (!test || calls[position_of(ranks, test->column)].kind == WindowKind::kDenseRank) return {};
    const bool bounds_above = test->meaning == Meaning::kLess || test->meaning == Meaning::kLessOrEqual ||
                              test->meaning == Meaning::kEqual;
    return bounds_above ? integer_value(*test->value) : std::nullopt;
}

}  // namespace

void limit_groups_below(PhysicalPlan& node, const Query& query, const Estimator& estimator) {
    if (const auto* unique = node.as<Unique>())
        return limit_groups(node.inputs[0], unique->keys, 1, query, estimator);
    if (!node.as<Filter>()) return;
    // Filters have been pushed down, so one on a window's result stands right above it.
    PhysicalPlan& below = node.inputs[0];
    const auto* window = below.as<Window>();
    if (!window || !std::ranges::all_of(window->calls, is_ranking, &WindowCall::kind)) return;
    ColumnSet constant_in_partition = fixed_columns(below);
    constant_in_partition.merge(set_of(window->partition));
    // Without an order, all of a partition's rows share the first rank, however they were sorted.
    if (significant_keys(window->order, constant_in_partition).empty()) return;
    Conjuncts conjuncts;
    split_conjuncts(node.as<Filter>()->condition, conjuncts);
    for (const Expression& conjunct : conjuncts) {
        if (const auto rank = highest_rank(conjunct, below))
            limit_groups(below.inputs[0], window->partition, *rank, query, estimator);
    }
}

}  // namespace sortie::engine
