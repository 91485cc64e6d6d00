#pragma once

#include "executor/hash/hashed_keys.hpp"
#include "executor/join/join_shape.hpp"
#include "executor/pipeline/drain.hpp"
#include "executor/spill/partitioned_rows.hpp"

namespace sortie::engine {

/// What was seen of the right rows as they were collected, those that were dropped included.
struct KeyFacts {
    bool has_rows = false;
    bool has_null = false;
    /// Of a lone integer key.
    std::int64_t lowest = INT64_MAX;
    std::int64_t highest = INT64_MIN;
};

/// Collects the rows of one side of a join, by the hash of their keys.
class JoinRows final : public Sink {
public:
    enum class Side : std::uint8_t { kLeft, kRight };

    /// Of `shape`, the writers are left to prepare(). The hashes' seed is its depth.
    JoinRows(const JoinShape& join, Side side, PartitionedRows::Shape shape, Context& context,
             const Workspace& workspace);

    void prepare(std::size_t workers) override;
    void add(Batch& batch, std::size_t worker, std::size_t morsel) override;
    /// For one worker, of right rows: takes those from `first` on, while they fit. Returns where it stopped.
    std::size_t add_what_fits(Batch& batch, std::size_t first);

    /// Once prepared.
    PartitionedRows& rows() { return *rows_; }
    KeyFacts facts() const;

private:
    struct alignas(64) Part {
        Batch stored;
        KeyFacts facts;
    };

    /// Makes the part's batch the rows as they are stored. Returns those worth keeping, perhaps in `out`.
    Selection store(Batch& batch, Part& part, HashedKeys& keys, RowIndex* out) const;

    const JoinShape& join_;
    Side side_;
    PartitionedRows::Shape shape_;
    Context& context_;
    const Workspace& workspace_;
    std::optional<PartitionedRows> rows_;
    std::vector<Part> parts_;
};

}  // namespace sortie::engine
