#pragma once

#include <functional>
#include <map>
#include <thread>

#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

/// Tells the host how far a query has come: the mean progress of its scans and sorts.
class Progress {
public:
    /// `callback` may be null.
    Progress(const PhysicalQuery& query, const std::function<void(double)>* callback);

    /// The host is called only on the thread that last called this.
    void enter() { host_thread_ = std::this_thread::get_id(); }

    /// `done` is asked for the node's own progress, from 0 to 1, only if somebody is listening.
    template <class Done>
    void update(const PhysicalPlan& node, const Done& done) {
        if (callback_ != nullptr && std::this_thread::get_id() == host_thread_) record(node, done());
    }

private:
    void watch(const PhysicalPlan& plan);
    void record(const PhysicalPlan& node, double done);

    const std::function<void(double)>* callback_;
    std::thread::id host_thread_;
    std::map<const PhysicalPlan*, double> nodes_;
    double total_ = 0;
};

}  // namespace sortie::engine
