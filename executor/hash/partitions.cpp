#include "executor/hash/partitions.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostPartitions = 32;
constexpr std::size_t kPackedAtOnce = 4 * kKiB;

std::size_t partition_buffer_bytes(std::size_t share) {
    return BlockCache::round_down(std::clamp(share / 256, 2 * kKiB, 128 * kKiB));
}

}  // namespace

std::size_t PartitionWriter::fan_out(std::size_t share) {
    return std::clamp<std::size_t>(share / 4 / (2 * partition_buffer_bytes(share)), 2, kMostPartitions);
}

PartitionWriter::PartitionWriter(const RowPacker& packer, SpillArea& area, Context& context,
                                 std::size_t share, std::size_t partitions)
    : packer_(packer),
      buffers_(context, partitions, partition_buffer_bytes(share)),
      packed_(context, kPackedAtOnce) {
    for (std::size_t i = 0; i < partitions; ++i) writers_.emplace_back(area, context, buffers_);
}

void PartitionWriter::add(Batch& batch, Selection rows, const HashedKeys& keys) {
    RowSizes sizes;
    packer_.measure(batch, rows, sizes.data());
    std::array<std::byte*, kBatchRows> targets;
    for (std::size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
        packed_.clear();
        packed_.reserve(sizes[begin]);
        for (std::size_t used = 0; end < rows.size() && used + sizes[end] <= packed_.capacity();
             used += sizes[end++]) {
            targets[end] = packed_.data() + used;
        }
        packer_.pack(batch, rows.subspan(begin, end - begin), &sizes[begin], &targets[begin]);
        for (std::size_t i = begin; i < end; ++i) add(targets[i], keys.hash(rows[i]));
    }
}

void PartitionWriter::add(RowPointer row, std::uint64_t hash) {
    writers_[partition_of(hash, writers_.size())].add(row, packer_.layout().size_of(row));
}

std::vector<SpilledRows> PartitionWriter::finish() {
    std::vector<SpilledRows> partitions;
    partitions.reserve(writers_.size());
    for (SpillWriter& writer : writers_) partitions.push_back(writer.finish());
    return partitions;
}

PartitionReader::PartitionReader(SpilledRows rows, const RowPacker& packer, SpillArea& area, Context& context,
                                 Runtime& runtime)
    : rows_(std::move(rows)),
      packer_(packer),
      interrupt_(runtime.interrupt),
      reader_(rows_, packer.layout(), area.queue(), context, partition_buffer_bytes(runtime.node_share),
              std::min(kBatchRows, partition_buffer_bytes(runtime.node_share) / sizeof(RowPointer))),
      batch_(packer.types(), runtime.context) {}

Batch* PartitionReader::next() {
    interrupt_.check();
    const std::span<const RowPointer> window = reader_.window();
    reader_.consume(window.size());
    packer_.present(window, batch_);
    return window.empty() ? nullptr : &batch_;
}

}  // namespace sortie::engine
