#include "executor/runtime/progress.hpp"

#include <algorithm>

namespace sortie::engine {

Progress::Progress(const Query& query, const std::function<void(double)>* callback) : callback_(callback) {
    if (callback_ == nullptr) return;
    watch(query.root);
    for (const Plan& shared : query.shared) watch(shared);
}

void Progress::watch(const Plan& plan) {
    const auto* sort = plan.as<Sort>();
    if (plan.as<Scan>() || plan.as<SourceScan>() || (sort && sort->presorted == 0)) nodes_[&plan] = 0;
    for (const Plan& input : plan.inputs) watch(input);
}

void Progress::record(const Plan& node, double done) {
    if (const auto found = nodes_.find(&node); found != nodes_.end() && done > found->second) {
        total_ += done - std::exchange(found->second, done);
    }
    (*callback_)(nodes_.empty() ? 0 : std::min(total_ / static_cast<double>(nodes_.size()), 1.0));
}

}  // namespace sortie::engine
