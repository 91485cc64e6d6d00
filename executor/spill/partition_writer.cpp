#include "executor/spill/partition_writer.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kChunkPartOfPartition = 4;  // bounds what the last chunk leaves unused

}  // namespace

PartitionWriter::PartitionWriter(std::size_t partitions, ChunkSizes chunks, BlockSizes blocks,
                                 Context& parent, SpillSpace& spill)
    : context_(&parent),
      chunks_(&context_, blocks),
      chunk_sizes_(chunks),
      partitions_(context_),
      totals_(context_),
      area_(spill),
      directories_(context_) {
    partitions_.assign(partitions, {});
    totals_.assign(partitions, {});
}

void PartitionWriter::place(Selection rows, const std::uint64_t* hashes, const std::uint32_t* sizes,
                            std::byte** targets) {
    const std::span<Partition> partitions = partitions_.span();
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        Partition& partition =
            partitions[partitions.size() == 1 ? 0 : partition_of(hashes[rows[i]], partitions.size())];
        if (sizes[i] > static_cast<std::size_t>(partition.limit - partition.next)) [[unlikely]]
            add_chunk(partition, sizes[i]);
        targets[i] = std::exchange(partition.next, partition.next + sizes[i]);
        ++partition.held.rows;
        bytes += sizes[i];
        // There are too many streams for the processor to follow.
        __builtin_prefetch(partition.next + 32, 1);
    }
    held_ += {rows.size(), bytes};
    most_row_bytes_ = std::max(most_row_bytes_, held_.bytes);
}

void PartitionWriter::add_chunk(Partition& partition, std::size_t row_bytes) {
    close_chunk(partition);
    const std::size_t usual =
        std::clamp(partition.held.bytes / kChunkPartOfPartition, chunk_sizes_.smallest, chunk_sizes_.largest);
    const std::size_t bytes = std::max(usual, sizeof(Chunk) + row_bytes);
    auto* start = static_cast<std::byte*>(chunks_.allocate(bytes, alignof(Chunk)));
    partition.next = start + sizeof(Chunk);
    partition.limit = start + bytes;
    auto* chunk = new (start) Chunk{nullptr, partition.next};
    (partition.last == nullptr ? partition.first : partition.last->next) = chunk;
    partition.last = chunk;
}

void PartitionWriter::close_chunk(Partition& partition) {
    if (partition.last == nullptr) return;
    partition.held.bytes += static_cast<std::size_t>(partition.next - partition.last->end);
    partition.last->end = partition.next;
}

void PartitionWriter::seal() {
    for (std::size_t i = 0; i < partitions_.size(); ++i) {
        close_chunk(partitions_[i]);
        totals_[i] += partitions_[i].held;
    }
}

void PartitionWriter::spill(std::size_t buffer_bytes) {
    if (held_.rows == 0) return;
    file_ = &area_.file();
    // Nothing else writes to this file, so each write begins where the last ended.
    Array<RowTotals> starts(context_, partitions_.size() + 1);
    starts[0] = {0, area_.bytes_written};
    SpillWriter writer(area_, context_, buffer_bytes);
    for (std::size_t i = 0; i < partitions_.size(); ++i) {
        for (const Chunk* chunk = partitions_[i].first; chunk != nullptr; chunk = chunk->next)
            writer.add(chunk->rows().data(), chunk->rows().size());
        starts[i + 1] = starts[i];
        starts[i + 1] += std::exchange(partitions_[i], {}).held;
    }
    const std::span<const std::byte> directory = std::as_bytes(starts.span());
    writer.add(directory.data(), directory.size());
    directories_.push_back(starts.back().bytes);
    writer.finish();
    chunks_.reset();
    held_ = {};
}

void PartitionWriter::find_spilled(std::size_t spill, PartitionRange range, IoQueue& queue,
                                   SpilledRows& found) const {
    std::array<RowTotals, 2> ends;
    const auto read = [&](std::size_t partition, std::span<RowTotals> entries) {
        queue.wait(queue.read(*file_, directories_[spill] + partition * sizeof(RowTotals),
                              std::as_writable_bytes(entries)));
    };
    read(range.begin, ends);
    if (range.end > range.begin + 1) read(range.end, std::span(ends).last(1));
    if (ends[1].rows == ends[0].rows) return;

    found.file = file_;
    found.extents.push_back({ends[0].bytes, ends[1].bytes - ends[0].bytes});
    found.rows += ends[1].rows - ends[0].rows;
    found.bytes += ends[1].bytes - ends[0].bytes;
}

void PartitionWriter::report(MemoryReport& report) const {
    report.row_bytes += most_row_bytes_;
    report.blocks_allocated += chunks_.blocks_allocated();
    report.block_bytes += chunks_.block_bytes_allocated();
    report.spilled_bytes += area_.bytes_written;
}

}  // namespace sortie::engine
