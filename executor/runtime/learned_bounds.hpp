#pragma once

#include <atomic>
#include <mutex>

#include "types/ordering.hpp"

namespace sortie::engine {

/// What a node finds out, as it runs, about which values of one column it still wants: a join the range of
/// its keys, a top-N sort its threshold. The scan below it passes over the others. Thread-safe.
class LearnedBounds {
public:
    /// Both are included. NULL stands for no bound.
    struct Range {
        Value least = {};
        Value greatest = {};
    };

    LearnedBounds(Type type, bool wants_nulls) : type_(type), wants_nulls_(wants_nulls) {}

    void narrow(const Range& to) {
        const auto tighten = [&](Value& bound, const Value& offered, int sign) {
            if (!is_null(offered) && (is_null(bound) || sign * compare_values(type_, offered, bound) > 0))
                bound = offered;
        };
        const std::lock_guard lock(mutex_);
        tighten(range_.least, to.least, 1);
        tighten(range_.greatest, to.greatest, -1);
        ++version_;
    }

    /// 0 while nothing is known.
    std::size_t version() const { return version_.load(std::memory_order_relaxed); }
    bool wants_nulls() const { return wants_nulls_; }
    Range range() const {
        const std::lock_guard lock(mutex_);
        return range_;
    }

private:
    Type type_;
    bool wants_nulls_;
    mutable std::mutex mutex_;
    Range range_;
    std::atomic<std::size_t> version_ = 0;
};

}  // namespace sortie::engine
