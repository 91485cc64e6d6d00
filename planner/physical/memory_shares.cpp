#include "planner/physical/memory_shares.hpp"

#include "memory/allowance.hpp"
#include "planner/physical/node_traits.hpp"

namespace sortie::engine {
namespace {

/// The most nodes that hold rows at once.
struct Crowds {
    /// While a node delivers its rows.
    std::size_t delivering = 0;
    /// At any time from the start of its first input.
    std::size_t ever = 0;
};

std::size_t count_kept_joins(const PhysicalPlan& plan) {
    std::size_t count = plan.as<physical::HashJoin>() && plan.as<physical::HashJoin>()->is_kept;
    for (const PhysicalPlan& input : plan.inputs) count += count_kept_joins(input);
    return count;
}

class CrowdCounter {
public:
    CrowdCounter(PhysicalQuery& query, const QuerySettings& settings) : query_(query), settings_(settings) {}

    void count_query() {
        // A WITH query's rows are kept to the end, and it runs whenever they are first wanted.
        std::size_t throughout = 0;
        for (PhysicalPlan& shared : query_.shared) throughout += 1 + count(shared, 0, 0).ever;
        for_each_subplan(query_.afterwards,
                         [&](PhysicalPlan& subplan) { throughout += count(subplan, 0, 0).ever; });
        query_.crowd = count(query_.root, throughout, 0).ever;
        join_crowd(query_.afterwards, query_.crowd);
        for (PhysicalPlan& shared : query_.shared) join_crowd(shared, query_.crowd);
    }

private:
    /// `waiting` nodes above hold rows all the time. `flowing` ones only once this node delivers some.
    Crowds count(PhysicalPlan& plan, std::size_t waiting, std::size_t flowing) {
        const NodeTraits traits = traits_of(plan);
        const std::size_t own = traits.bytes_per_worker > 0;
        std::size_t in_subplans = 0;
        for_each_subplan(plan, [&](PhysicalPlan& subplan) { in_subplans += count(subplan, 0, 0).ever; });
        waiting += in_subplans;

        Crowds crowds{waiting + flowing + own, waiting + flowing + own};
        std::size_t crowd = crowds.ever;
        std::optional<std::size_t> filling_crowd;
        if (plan.as<Join>()) {
            const Crowds build = count(plan.inputs[1], waiting, own);
            crowds = count(plan.inputs[0], waiting + own, flowing);
            crowd = std::max(build.delivering, crowds.ever);
            crowds.ever = std::max(crowds.ever, build.ever);
        } else if (plan.as<RecursiveUnion>()) {
            // Its step runs again while those above hold its earlier rows.
            const std::size_t throughout = crowds.ever + count_kept_joins(plan.inputs[1]);
            for (PhysicalPlan& input : plan.inputs)
                crowds.ever = std::max(crowds.ever, count(input, throughout, 0).ever);
            crowd = crowds.delivering = crowds.ever;
        } else if (traits.role == Role::kBreaker) {
            const Crowds input = count(plan.inputs[0], waiting, own);
            crowd = std::max(crowd, input.delivering);
            filling_crowd = input.delivering;
            crowds.ever = std::max(crowds.ever, input.ever);
        } else if (traits.role == Role::kAppend) {
            for (PhysicalPlan& input : plan.inputs)
                crowds.ever = std::max(crowds.ever, count(input, waiting + flowing, 0).ever);
            crowds.delivering = crowds.ever;
        } else if (traits.role != Role::kSource) {
            crowds = count(plan.inputs[0], waiting, flowing + own);
            crowd = crowds.delivering;
        }

        if (own > 0) set_crowd(plan, crowd);
        if (own > 0 && filling_crowd) plan.filling_crowd = *filling_crowd;
        if (in_subplans > 0)
            for_each_subplan(plan, [&](PhysicalPlan& subplan) { join_crowd(subplan, crowds.ever); });
        return crowds;
    }

    /// For a plan that may run at any moment of another's.
    void join_crowd(PhysicalPlan& plan, std::size_t crowd) {
        if (plan.crowd > 0) set_crowd(plan, crowd);
        for_each_subplan(plan, [&](PhysicalPlan& subplan) { join_crowd(subplan, crowd); });
        for (PhysicalPlan& input : plan.inputs) join_crowd(input, crowd);
    }

    void for_each_subplan(PhysicalPlan& plan, const std::function<void(PhysicalPlan&)>& visit) {
        if (query_.subplans.empty()) return;
        for_each_subquery(plan, [&](const Expression& subquery) {
            visit(query_.subplans.find(subquery.as<Subquery>()->plan.get())->second);
        });
        if (plan.as<physical::LookupJoin>()) visit(plan.inputs[1]);
    }

    void set_crowd(PhysicalPlan& plan, std::size_t crowd) const {
        plan.crowd = plan.filling_crowd = crowd;
        plan.share = share_of(query_.workspace, crowd, settings_);
    }

    PhysicalQuery& query_;
    const QuerySettings& settings_;
};

}  // namespace

void assign_shares(PhysicalQuery& query, const QuerySettings& settings) {
    CrowdCounter(query, settings).count_query();
}

std::size_t share_of(std::size_t workspace, std::size_t crowd, const QuerySettings& settings) {
    const std::size_t equal = workspace / std::max<std::size_t>(crowd, 1);
    return std::max(settings.work_mem == 0 ? equal : std::min(settings.work_mem, equal), Allowance::kMinimum);
}

}  // namespace sortie::engine
