// Turns a plan into operators.

#pragma once

#include <memory>
#include "executor/nodes/operators.hpp"

namespace sortie::engine {

class PartitionedSort;

/// What the lanes of one scan share. The first to be built sets it.
struct DividedScan {
    std::shared_ptr<HeapCursor> heap;
    RowStream* source = nullptr;
};

/// What a node tells the nodes below it.
struct BuildRequest {
    /// From a Limit, for a Sort.
    SortBound bound;
    /// The node is one of this many copies, which divide a scan or a partitioned sort between them.
    std::size_t lanes = 1;
    DividedScan* scan = nullptr;
    PartitionedSort* partitions = nullptr;
    std::shared_ptr<IndexScan> stretch;

    bool is_for_lane() const { return partitions || stretch; }
};

/// The operators for a plan and everything below it.
OperatorPtr build_operator(const Plan& plan, Runtime& runtime);
OperatorPtr build_for(const Plan& plan, const BuildRequest& request, Runtime& runtime);

}  // namespace sortie::engine
