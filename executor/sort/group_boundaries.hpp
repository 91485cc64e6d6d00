#pragma once

#include <vector>

#include "types/batch.hpp"

namespace sortie::engine {

/// Finds where groups begin in a stream of batches in which equal keys are adjacent. NULLs are equal.
class GroupBoundaries {
public:
    explicit GroupBoundaries(std::vector<std::size_t> key_columns) : columns_(std::move(key_columns)) {}

    /// The rows of the stream's next batch that begin a group; the very first row does.
    /// Valid until the next call.
    Selection starts(Batch& batch);
    /// Begins a new stream.
    void restart() { has_previous_ = false; }

private:
    std::vector<std::size_t> columns_;
    bool has_previous_ = false;
    std::vector<Value> previous_;
    std::vector<RowIndex> starts_;
};

}  // namespace sortie::engine
