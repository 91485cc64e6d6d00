// Rows dealt into partitions by a hash, so that all the rows of a key can later be worked on alone, by one
// worker, in cache. Joins, hash aggregates, grouped sorts and WITH queries all keep their rows here.
//
//   add() ... add()    finish()    then any number of readers (partition_reader.hpp)
//
// When finish() returns, the rows are either all in memory or all on disk. Keeping some partitions would
// save their part of the writing, but would leave that much less memory for working on the others.
// One writer's rows in one partition stay in the order that they came in.
#pragma once

#include <deque>
#include <mutex>

#include "executor/runtime/row_packer.hpp"
#include "executor/runtime/workspace.hpp"
#include "executor/spill/partition_writer.hpp"
#include "memory/allowance.hpp"

namespace sortie::engine {

class PartitionedRows {
public:
    struct Shape {
        std::size_t partitions = 1;
        std::size_t writers = 1;
        std::size_t share = 0;
        /// More than the share, for what reserve() is asked.
        std::size_t share_to_reserve = 0;
        /// How many times these rows have been partitioned before.
        std::size_t depth = 0;
        BlockSizes blocks = {2 * kKiB, 4 * kKiB};
    };

    /// As many partitions as `bytes` of memory can fill at once, in pieces that are still quick to read.
    static std::size_t fan_out(std::size_t bytes, std::size_t writers);

    PartitionedRows(std::span<const Type> types, Shape shape, Context& parent, const Workspace& workspace);

    /// Different writers may add at the same time. `hashes` has one for each of the batch's rows, and may be
    /// null if there is one partition.
    void add(std::size_t writer, Batch& batch, Selection rows, const std::uint64_t* hashes);
    /// Takes only the first rows, as many as fit without a spill, and returns how many.
    std::size_t add_what_fits(std::size_t writer, Batch& batch, Selection rows, const std::uint64_t* hashes);

    void finish();
    /// After finish(): moves the rows to disk, unless they are there, and gives the memory back.
    void spill();
    /// After finish(): whether the share has room for `bytes` beside the rows. If so, it keeps that room.
    bool reserve(std::size_t bytes) { return allowance_.covers(context_.bytes() + bytes); }

    bool is_spilled() const { return is_spilled_; }
    PartitionRange all() const { return {0, shape_.partitions}; }
    RowTotals totals(PartitionRange range) const;
    /// Cuts the partitions into ranges, each as long as `fits` allows. One that does not fit is alone in its
    /// range.
    std::vector<PartitionRange> cut(const std::function<bool(RowTotals)>& fits) const;

    const RowPacker& packer() const { return packer_; }
    const Shape& shape() const { return shape_; }
    const std::deque<PartitionWriter>& writers() const { return writers_; }
    std::size_t spilled_bytes() const;
    void report(MemoryReport& report) const;

private:
    std::size_t add_measured(PartitionWriter& writer, Batch& batch, Selection rows,
                             const std::uint64_t* hashes, const std::uint32_t* sizes);
    bool has_room(const PartitionWriter& writer, std::size_t bytes);
    std::size_t write_buffer_bytes() const;

    RowPacker packer_;
    Shape shape_;
    const Workspace& workspace_;
    Context context_;
    std::deque<PartitionWriter> writers_;

    /// The writers draw on one allowance, so that one who gets most of the rows need not spill the sooner.
    std::mutex mutex_;
    Allowance allowance_;
    std::atomic<std::size_t> granted_;
    std::atomic<bool> is_spilled_ = false;
};

}  // namespace sortie::engine
