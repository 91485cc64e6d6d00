#include "planner/physical/node_traits.hpp"

#include "planner/plan/expression_parts.hpp"
#include "planner/plan/node_expressions.hpp"
#include "storage/buffer/page.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kRunBytes = 4 * kMiB;        // less makes runs too short to merge in one pass
constexpr std::size_t kPartitionBytes = 2 * kMiB;  // less has room for too few partitions
constexpr std::size_t kGroupBytes = 2 * kMiB;      // less would spill groups of an ordinary size

struct TraitsOf {
    using enum Role;

    NodeTraits operator()(const Scan&) const { return {kSource}; }
    NodeTraits operator()(const SourceScan&) const { return {kSource}; }
    NodeTraits operator()(const SharedScan&) const { return {kSource}; }
    NodeTraits operator()(const WorkTableScan&) const { return {kSource}; }
    NodeTraits operator()(const Values&) const { return {kSource}; }
    NodeTraits operator()(const Filter&) const { return {kStep}; }
    NodeTraits operator()(const Project&) const { return {kStep}; }
    NodeTraits operator()(const ProjectSet&) const { return {kStep}; }
    NodeTraits operator()(const Lateral&) const { return {kStep}; }
    NodeTraits operator()(const Limit&) const { return {kStep}; }
    NodeTraits operator()(const Unique&) const { return {kStep}; }
    NodeTraits operator()(const physical::LookupJoin&) const { return {kStep}; }
    NodeTraits operator()(const physical::HashJoin&) const { return {kStep, kPartitionBytes}; }
    NodeTraits operator()(const physical::SweepJoin&) const { return {kStep, kPartitionBytes}; }
    NodeTraits operator()(const Window&) const { return {kStep, kGroupBytes}; }
    NodeTraits operator()(const physical::IncrementalSort&) const { return {kStep, kRunBytes}; }
    NodeTraits operator()(const physical::SortedAggregate& aggregate) const {
        return {kStep, aggregate.sorts.empty() ? 0 : kGroupBytes};
    }
    NodeTraits operator()(const physical::PlainAggregate& aggregate) const {
        return {kBreaker, aggregate.sorts.size() * kRunBytes};
    }
    NodeTraits operator()(const physical::HashAggregate&) const { return {kBreaker, kPartitionBytes}; }
    NodeTraits operator()(const physical::FullSort&) const { return {kBreaker, kRunBytes}; }
    NodeTraits operator()(const physical::GroupedSort&) const { return {kBreaker, kPartitionBytes}; }
    NodeTraits operator()(const physical::DividedWindow&) const { return {kBreaker, kGroupBytes}; }
    NodeTraits operator()(const RecursiveUnion&) const { return {kBreaker, kPartitionBytes}; }
    NodeTraits operator()(const physical::Gather&) const { return {kGather}; }
    NodeTraits operator()(const Append&) const { return {kAppend}; }
};

template <class AnyPlan, class Visit>
void visit_physical_expressions(AnyPlan& plan, const Visit& visit) {
    std::visit([&](auto& node) { visit_expressions(node, visit); }, plan.node);
    if (auto* scan = plan.template as<physical::IndexScan>()) {
        auto& access = scan->access;
        for (auto& point : access.points) visit(point.value);
        if (access.lower) std::ranges::for_each(access.lower->values, std::cref(visit));
        if (access.upper) std::ranges::for_each(access.upper->values, std::cref(visit));
        if (access.prefix) visit(*access.prefix);
    }
}

}  // namespace

NodeTraits traits_of(const PhysicalPlan& plan) { return std::visit(TraitsOf(), plan.node); }

bool is_applied_limit(const PhysicalPlan& plan) {
    const auto* sort = plan.as<Limit>() ? plan.inputs[0].as<physical::FullSort>() : nullptr;
    return sort != nullptr && !sort->expected_bound && plan.as<Limit>()->ties.empty();
}

void for_each_expression(PhysicalPlan& plan, const std::function<void(Expression&)>& visit) {
    visit_physical_expressions(plan, visit);
}

void for_each_expression(const PhysicalPlan& plan, const std::function<void(const Expression&)>& visit) {
    visit_physical_expressions(plan, visit);
}

void for_each_subquery(const PhysicalPlan& plan, const std::function<void(const Expression&)>& visit) {
    for_each_expression(plan, [&](const Expression& expression) {
        any_part(expression, [&](const Expression& part) {
            if (part.as<Subquery>()) visit(part);
            return false;
        });
    });
}

double source_bytes(const PhysicalPlan& plan) {
    if (traits_of(plan).role == Role::kStep) return source_bytes(plan.inputs[0]);
    if (const auto* scan = plan.as<Scan>()) {
        const auto* indexed = plan.as<physical::IndexScan>();
        return static_cast<double>(scan->table->pages * kPageBytes) *
               (indexed ? indexed->access.selectivity : 1);
    }
    if (const auto* scan = plan.as<SourceScan>()) {
        if (const auto bytes = scan->source->divisible_bytes(known_values(scan->args))) return *bytes;
    }
    return plan.estimate.rows * std::max(plan.estimate.width, kLeastRowWork);
}

}  // namespace sortie::engine
