#include "executor/runtime/progress.hpp"

#include <algorithm>

namespace sortie::engine {

Progress::Progress(const PhysicalQuery& query, const std::function<void(double)>* callback)
    : callback_(callback) {
    if (callback_ == nullptr) return;
    watch(query.root);
    for (const PhysicalPlan& shared : query.shared) watch(shared);
}

void Progress::watch(const PhysicalPlan& plan) {
    if (plan.as<Scan>() || plan.as<SourceScan>() || plan.as<physical::FullSort>() ||
        plan.as<physical::GroupedSort>())
        nodes_[&plan] = 0;
    for (const PhysicalPlan& input : plan.inputs) watch(input);
}

void Progress::record(const PhysicalPlan& node, double done) {
    if (const auto found = nodes_.find(&node); found != nodes_.end() && done > found->second) {
        total_ += done - std::exchange(found->second, done);
    }
    (*callback_)(nodes_.empty() ? 0 : std::min(total_ / static_cast<double>(nodes_.size()), 1.0));
}

}  // namespace sortie::engine
