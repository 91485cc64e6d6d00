#include "executor/sort/scatter.hpp"

#include "executor/hash/hashed_keys.hpp"
#include "memory/prefetch.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kSmallestChunk = kKiB;
constexpr std::size_t kLargestChunk = 8 * kKiB;
constexpr std::size_t kOpenChunksPart = 8;  // of the memory, in chunks that are still filling
constexpr std::size_t kBlockPart = 16;      // and in the block that they are cut from
constexpr std::size_t kScatterWriteBytes = 128 * kKiB;

BlockSizes capped(BlockSizes blocks, std::size_t most) {
    return {std::min(blocks.initial, most), std::min(blocks.minimum, most), std::min(blocks.maximum, most)};
}

}  // namespace

Scatter::Scatter(const RowPacker& packer, std::vector<std::size_t> key_columns, std::size_t partitions,
                 std::size_t table_bytes, BlockSizes blocks, std::size_t share, Context& parent,
                 Runtime& runtime)
    : packer_(packer),
      key_columns_(std::move(key_columns)),
      allowance_(parent.budget(), share),
      context_(&parent),
      chunks_(&context_, capped(blocks, BlockCache::round_down(share / kBlockPart))),
      chunk_bytes_(std::clamp(std::min(table_bytes, share) / kOpenChunksPart / partitions, kSmallestChunk,
                              kLargestChunk)),
      partitions_(context_),
      area_(runtime.spill),
      directories_(context_),
      rows_spilled_(context_) {
    partitions_.assign(partitions, {});
    rows_spilled_.assign(partitions, 0);
}

void Scatter::add(Batch& batch) {
    const Selection rows = all_rows(batch.size());
    HashedKeys keys;
    keys.assign(batch, key_columns_);
    RowSizes sizes;
    packer_.measure(batch, rows, sizes.data());

    std::size_t bytes = 0;
    for (const RowIndex row : rows) bytes += sizes[row];
    const std::size_t needed = chunks_.bytes() + bytes + partitions_.size() * chunk_bytes_;
    if (!allowance_.covers(needed + needed / kBlockPart + 2 * kScatterWriteBytes)) spill();
    most_row_bytes_ = std::max(most_row_bytes_, row_bytes_ += bytes);

    std::array<std::byte*, kBatchRows> targets;
    const std::span<Partition> partitions = partitions_.span();
    for (const RowIndex row : rows) {
        Partition& partition = partitions[partition_of(keys.hash(row), partitions.size())];
        if (sizes[row] > static_cast<std::size_t>(partition.limit - partition.next)) [[unlikely]] {
            add_chunk(partition, sizes[row]);
        }
        targets[row] = std::exchange(partition.next, partition.next + sizes[row]);
        ++partition.rows;
        // There are too many streams for the processor to follow.
        __builtin_prefetch(partition.next + 32, 1);
    }
    packer_.pack(batch, rows, sizes.data(), targets.data());
}

void Scatter::add_chunk(Partition& partition, std::size_t row_bytes) {
    const std::size_t bytes = std::max(chunk_bytes_, sizeof(Chunk) + row_bytes);
    auto* start = static_cast<std::byte*>(chunks_.allocate(bytes, alignof(Chunk)));
    partition.last = new (start) Chunk{partition.last, partition.next};
    partition.next = start + sizeof(Chunk);
    partition.limit = start + bytes;
}

template <class Visit>
void Scatter::for_each_chunk(const Partition& partition, const Visit& visit) {
    const std::byte* end = partition.next;
    for (const Chunk* chunk = partition.last; chunk != nullptr; chunk = chunk->previous) {
        visit(std::span(reinterpret_cast<const std::byte*>(chunk + 1),
                        std::exchange(end, chunk->previous_end)));
    }
}

RowPointer* Scatter::list_rows(std::size_t partition, RowPointer* out) const {
    for_each_chunk(partitions_[partition], [&](std::span<const std::byte> rows) {
        // Each row's place depends on the last one's size, so its misses would come one at a time.
        for (std::size_t at = 0; at < rows.size(); at += kCacheLineBytes) prefetch(&rows[at]);
        for (std::size_t at = 0; at < rows.size(); at += packer_.layout().size_of(&rows[at]))
            *out++ = &rows[at];
    });
    return out;
}

void Scatter::spill() {
    if (row_bytes_ == 0) return;
    file_ = &area_.file();
    // Nothing else writes to this file, so each write begins where the last ended.
    std::vector<std::uint64_t> starts{area_.bytes_written};
    SpillWriter writer(area_, context_, kScatterWriteBytes);
    for (std::size_t i = 0; i < partitions_.size(); ++i) {
        starts.push_back(starts.back());
        for_each_chunk(partitions_[i], [&](std::span<const std::byte> rows) {
            writer.add(rows.data(), rows.size());
            starts.back() += rows.size();
        });
        rows_spilled_[i] += std::exchange(partitions_[i], {}).rows;
    }
    const std::span<const std::byte> directory = std::as_bytes(std::span(starts));
    writer.add(directory.data(), directory.size());
    directories_.push_back(starts.back());
    writer.finish();
    chunks_.reset();
    row_bytes_ = 0;
}

SpilledRows Scatter::find_spilled(std::size_t partition, IoQueue& queue) const {
    SpilledRows found{.file = file_, .rows = rows_spilled_[partition]};
    if (found.rows == 0) return found;
    for (const std::uint64_t directory : directories_) {
        std::array<std::uint64_t, 2> range;
        queue.wait(queue.read(*file_, directory + partition * sizeof(range[0]),
                              std::as_writable_bytes(std::span(range))));
        if (range[1] > range[0]) found.extents.push_back({range[0], range[1] - range[0]});
        found.bytes += range[1] - range[0];
    }
    return found;
}

void Scatter::spill_and_release() {
    spill();
    chunks_.trim();
    allowance_.shrink_to(0);
}

void Scatter::report(MemoryReport& report) const {
    report.row_bytes += most_row_bytes_;
    report.blocks_allocated += chunks_.blocks_allocated();
    report.block_bytes += chunks_.block_bytes_allocated();
    report.spilled_bytes += area_.bytes_written;
}

}  // namespace sortie::engine
