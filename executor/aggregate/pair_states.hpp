#pragma once

#include "executor/aggregate/aggregate_states.hpp"

// The states of the aggregates of two arguments. Each has add_pair() for a row in which neither is NULL.

namespace sortie::engine::states {

/// corr, covar_* and regr_*: the spread of each argument, and the same sum for their products.
struct Regression {
    FloatVariance x;
    FloatVariance y;
    double deviation_products = 0;

    void add_pair(std::span<const Vector* const> args, std::size_t row, Signature call);
    void combine(const Regression& later, Signature call);
    void set_result(Vector& out, std::size_t row, Signature call) const;
};

/// arg_min and arg_max. Of the rows that tie, the first counts.
struct AtExtreme {
    /// The bytes of each, whatever its form: a state for every pair of forms would be much code.
    std::pmr::string key;
    std::pmr::string value;
    bool found = false;

    explicit AtExtreme(std::pmr::memory_resource* memory) : key(memory), value(memory) {}
    void add(std::string_view new_key, std::string_view new_value, Signature call);
    void add_pair(std::span<const Vector* const> args, std::size_t row, Signature call);
    void combine(const AtExtreme& later, Signature call) {
        if (later.found) add(later.key, later.value, call);
    }
    void set_result(Vector& out, std::size_t row, Signature call) const;
};

}  // namespace sortie::engine::states
