#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "planner/plan/plan.hpp"

namespace sortie::engine {

/// The results of subqueries that read no outer column. Thread-safe.
class SettledSubqueries {
public:
    struct Result {
        Result(Type type, Context& context) : bytes(&context, {64, 64, 64}), value(type, context) {}

        /// The first worker to ask computes it, and the others wait.
        std::mutex mutex;
        bool is_known = false;
        GenerationContext bytes;
        /// Of one row.
        Vector value;
    };

    Result& result_of(const Expression& subquery, Context& context) {
        const std::lock_guard lock(mutex_);
        return results_.try_emplace(subquery.as<Subquery>()->plan.get(), subquery.type, context)
            .first->second;
    }

    /// Of all the texts that are kept.
    std::atomic<std::size_t> length = 0;

private:
    std::mutex mutex_;
    std::map<const Plan*, Result> results_;
};

}  // namespace sortie::engine
