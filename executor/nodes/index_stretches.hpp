#pragma once

#include "executor/runtime/runtime.hpp"
#include "storage/btree/index_scan.hpp"

namespace sortie::engine {

/// The part of an index that a Scan node reads: whole, or in stretches that end where a key changes.
class IndexStretches {
public:
    /// Evaluates the node's conditions.
    IndexStretches(const Plan& plan, Runtime& runtime);
    IndexStretches(const IndexStretches&) = delete;

    /// A scan of the whole range.
    std::shared_ptr<IndexScan> open() const;
    /// Moves a scan to the next stretch. False if there is none.
    bool advance(IndexScan& scan);

private:
    const Scan& node_;
    Runtime& runtime_;
    std::vector<Value> equal_;
    IndexRange range_;
    /// Runs ahead over the index's leaves, to find where each stretch ends.
    std::shared_ptr<IndexScan> scout_;
};

}  // namespace sortie::engine
