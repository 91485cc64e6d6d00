#include "executor/spill/partitioned_rows.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMemoryPerPartition = 24 * kKiB;  // less makes the pieces of a spill slow to read
constexpr std::size_t kFewestPartitions = 8;            // fewer would be split again and again
constexpr std::size_t kMostPartitions = 1024;           // more thrash the TLB
constexpr std::size_t kSmallestChunk = 512;
constexpr std::size_t kLargestChunk = 32 * kKiB;

// Parts of one writer's memory.
constexpr std::size_t kOpenChunksPart = 8;  // in chunks that are still filling
constexpr std::size_t kBlockPart = 16;      // in the block that they are cut from
constexpr std::size_t kSlicePart = 8;       // in the rows that come between two looks at the allowance
constexpr std::size_t kLeastOfOwnPart = 3;  // that it may use, whatever the others hold

}  // namespace

std::size_t PartitionedRows::fan_out(std::size_t bytes, std::size_t writers) {
    return std::clamp(bytes / writers / kMemoryPerPartition, kFewestPartitions, kMostPartitions);
}

PartitionedRows::PartitionedRows(std::span<const Type> types, Shape shape, Context& parent,
                                 const Workspace& workspace)
    : packer_(types),
      shape_(shape),
      workspace_(workspace),
      context_(&parent),
      allowance_(parent.budget(), shape.share + shape.share_to_reserve) {
    shape_.share = std::max(shape.share, Allowance::kMinimum / 2);
    granted_ = std::min(shape_.share, Allowance::kMinimum);
    const std::size_t each = std::max(shape_.share / shape.writers, Allowance::kMinimum / 2);
    const std::size_t block = std::min(BlockCache::round_down(each / kBlockPart), shape.blocks.maximum);
    const BlockSizes blocks{std::min(shape.blocks.initial, block), std::min(shape.blocks.minimum, block),
                            block};
    // A chunk is the least that a reader takes, and tests want many readers.
    const std::size_t smallest =
        workspace.settings.force_parallel ? sizeof(PartitionWriter::Chunk) : kSmallestChunk;
    const std::size_t largest =
        std::min({each / kOpenChunksPart / shape.partitions, block / 8, kLargestChunk});
    while (writers_.size() < shape.writers) {
        writers_.emplace_back(shape.partitions,
                              PartitionWriter::ChunkSizes{smallest, std::max(largest, smallest)}, blocks,
                              context_, workspace.spill);
    }
}

void PartitionedRows::add(std::size_t writer, Batch& batch, Selection rows, const std::uint64_t* hashes) {
    RowSizes sizes;
    packer_.measure(batch, rows, sizes.data());
    PartitionWriter& own = writers_[writer];
    const auto spill_own = [&] {
        is_spilled_ = true;
        own.seal();
        own.spill(write_buffer_bytes());
    };
    for (std::size_t done = 0; done < rows.size();) {
        const std::size_t taken = add_measured(own, batch, rows.subspan(done), hashes, &sizes[done]);
        if (taken == 0) spill_own();
        done += taken;
    }
    if (shape_.depth == 0 && own.spills() == 0 && workspace_.settings.must_spill(own.rows_held()))
        spill_own();
}

std::size_t PartitionedRows::add_what_fits(std::size_t writer, Batch& batch, Selection rows,
                                           const std::uint64_t* hashes) {
    RowSizes sizes;
    packer_.measure(batch, rows, sizes.data());
    return add_measured(writers_[writer], batch, rows, hashes, sizes.data());
}

std::size_t PartitionedRows::add_measured(PartitionWriter& writer, Batch& batch, Selection rows,
                                          const std::uint64_t* hashes, const std::uint32_t* sizes) {
    const std::size_t slice_bytes = granted_.load(std::memory_order_relaxed) / writers_.size() / kSlicePart;
    std::size_t count = 0;
    std::size_t bytes = 0;
    while (count < rows.size() && bytes <= slice_bytes) bytes += sizes[count++];
    if (!has_room(writer, bytes) && writer.rows_held() > 0) return 0;

    std::array<std::byte*, kBatchRows> targets;
    writer.place(rows.first(count), hashes, sizes, targets.data());
    packer_.pack(batch, rows.first(count), sizes, targets.data());
    return count;
}

bool PartitionedRows::has_room(const PartitionWriter& writer, std::size_t bytes) {
    const std::size_t granted = granted_.load(std::memory_order_relaxed);
    const std::size_t writers = writers_.size();
    // Beside the rows, it may take another block, and two buffers to write through.
    const std::size_t more =
        bytes + std::min(writer.bytes(), shape_.share / writers / kBlockPart) + 2 * write_buffer_bytes();
    // Once some rows are on disk all will be, and each writer keeps to its part.
    // Another may still hold more than that, until its next rows come.
    if (is_spilled_.load(std::memory_order_relaxed)) {
        const std::size_t unheld = granted - std::min(granted, context_.bytes() - writer.bytes());
        const std::size_t part = std::clamp(unheld, granted / writers / kLeastOfOwnPart, granted / writers);
        return writer.bytes() + more <= std::max(part, Allowance::kMinimum / 2);
    }

    const std::size_t needed = context_.bytes() + writers * more;
    if (needed <= granted) return true;
    const std::lock_guard lock(mutex_);
    return needed <= (granted_ = std::min(allowance_.grow_to(std::min(needed, shape_.share)), shape_.share));
}

std::size_t PartitionedRows::write_buffer_bytes() const {
    const std::size_t each = granted_.load(std::memory_order_relaxed) / writers_.size();
    return BlockCache::round_down(std::clamp(each / 32, 2 * kKiB, 128 * kKiB));
}

void PartitionedRows::finish() {
    for (PartitionWriter& writer : writers_) writer.seal();
    if (is_spilled_) spill();
}

void PartitionedRows::spill() {
    is_spilled_ = true;
    workspace_.crew(writers_.size()).for_each(writers_.size(), [&](std::size_t writer) {
        writers_[writer].spill(write_buffer_bytes());
        writers_[writer].release();
    });
    allowance_.shrink_to(0);
}

RowTotals PartitionedRows::totals(PartitionRange range) const {
    RowTotals sum;
    for (const PartitionWriter& writer : writers_) {
        for (std::size_t partition = range.begin; partition < range.end; ++partition)
            sum += writer.totals(partition);
    }
    return sum;
}

std::vector<PartitionRange> PartitionedRows::cut(const std::function<bool(RowTotals)>& fits) const {
    std::vector<PartitionRange> ranges;
    RowTotals of_last;
    for (std::size_t partition = 0; partition < shape_.partitions; ++partition) {
        const RowTotals own = totals({partition, partition + 1});
        const bool is_last_empty = of_last.rows == 0;
        of_last += own;
        if (ranges.empty() || (own.rows > 0 && !is_last_empty && !fits(of_last))) {
            ranges.push_back({partition, partition});
            of_last = own;
        }
        ++ranges.back().end;
    }
    return ranges;
}

std::size_t PartitionedRows::spilled_bytes() const {
    MemoryReport all;
    report(all);
    return all.spilled_bytes;
}

void PartitionedRows::report(MemoryReport& report) const {
    for (const PartitionWriter& writer : writers_) writer.report(report);
}

}  // namespace sortie::engine
