#pragma once

#include <optional>
#include <vector>

#include "executor/aggregate/accumulator.hpp"
#include "executor/sort/group_boundaries.hpp"

namespace sortie::engine {

/// Which rows and columns of a stream of batches an aggregate is to see. Columns are positions.
struct FeedRule {
    std::vector<std::size_t> args;
    std::optional<std::size_t> filter;
    /// Rows where this column is NULL are left out.
    std::optional<std::size_t> required;
    /// If not empty, a row that agrees with the one before it on these columns is left out.
    std::vector<std::size_t> distinct;
};

/// The call's arguments and FILTER among `input`.
FeedRule feed_rule(const AggregateCall& call, std::span<const ColumnId> input);

/// Applies a rule once for each batch, so that each of its many small groups costs little.
class RowFeed {
public:
    RowFeed(FeedRule rule, Context& context)
        : rule_(std::move(rule)), repeats_(rule_.distinct), kept_(context) {}

    void start(Batch& batch);
    /// Begins a new stream, whose first row repeats nothing.
    void restart() { repeats_.restart(); }

    Arguments args() const { return args_; }
    Selection rows() const { return rows_; }
    Selection rows_between(std::size_t begin, std::size_t end) const;

private:
    FeedRule rule_;
    GroupBoundaries repeats_;
    std::vector<const Vector*> args_;
    Selection rows_;
    bool keeps_all_ = true;
    Array<RowIndex> kept_;
};

}  // namespace sortie::engine
