#pragma once

#include <vector>

#include "memory/generation_context.hpp"
#include "planner/plan/plan.hpp"
#include "types/row_range.hpp"

namespace sortie::engine {

/// percentile_cont or percentile_disc, for one group at a time. It says which ranks it needs before
/// the group is sorted, so that the sorter need put only those in place.
class Percentile {
public:
    explicit Percentile(const AggregateCall& call) : call_(call) {}

    /// For a group of `count` values. `fractions` is one number or an array of them.
    void start(const Value& fractions, std::size_t count);
    /// Ascending positions among the sorted values.
    const std::vector<std::size_t>& ranks() const { return ranks_; }
    /// Takes some sorted values, which have these positions. It has seen all of ranks() before them.
    void observe(const Vector& values, RowRange positions);
    /// In place of that: takes the value at the next of ranks().
    void observe(Value value) { values_.push_back(std::move(value)); }
    /// For another group of the same size.
    void forget_values() { values_.clear(); }
    void finish(Vector& out, std::size_t row, GenerationContext& arena) const;

    /// For the usual call, whose result is one double: how far that lies from its first rank's value to its
    /// last's.
    std::optional<double> lone_weight() const { return lone_weight_; }
    static double between(double low, double high, double weight) { return low + weight * (high - low); }

private:
    void want(double fraction, std::size_t count);
    Value value_at(double place) const;

    const AggregateCall& call_;
    bool is_null_ = true;
    std::optional<double> lone_weight_;
    /// For each fraction, the rank that it means: between two, for an interpolation.
    std::vector<std::optional<double>> places_;
    std::vector<std::size_t> ranks_;
    std::vector<Value> values_;  // by position in ranks_
};

}  // namespace sortie::engine
