#pragma once

#include "planner/plan/plan.hpp"

namespace sortie::engine {

/// A source that is split so that rows which agree in these fields lie together.
struct Partitioning {
    const RowSource* source;
    std::vector<std::size_t> fields = {};
};

/// For a query as it was bound. Throws 42P10 unless its answers on the parts add up to its answer on the
/// whole.
void require_partitionable(const Query& query, const Partitioning& partitioning);

}  // namespace sortie::engine
