#pragma once

#include "executor/runtime/operator.hpp"
#include "executor/spill/spill_stream.hpp"
#include "memory/generation_context.hpp"

namespace sortie::engine {

/// Adjacent partitions, from `begin` up to but not including `end`.
struct PartitionRange {
    std::size_t begin = 0;
    std::size_t end = 0;
};

struct RowTotals {
    std::size_t rows = 0;
    std::size_t bytes = 0;

    void operator+=(RowTotals more) { *this = {rows + more.rows, bytes + more.bytes}; }
};

/// By the high bits, since the low ones choose a place in a table.
inline std::size_t partition_of(std::uint64_t hash, std::size_t partitions) {
    return (hash >> 32) * partitions >> 32;
}

/// One worker's part of a PartitionedRows. Each partition is a chain of small chunks. A spill writes them
/// all, one partition after another, so that however many there are, the write is one long one. It ends with
/// a directory of where each begins, which in memory would grow with the data.
class alignas(64) PartitionWriter {
public:
    /// Rows follow it, back to back.
    struct Chunk {
        Chunk* next;
        const std::byte* end;

        std::span<const std::byte> rows() const {
            return {reinterpret_cast<const std::byte*>(this + 1), end};
        }
    };

    /// Chunks grow with their partition, from one of these sizes to the other.
    struct ChunkSizes {
        std::size_t smallest;
        std::size_t largest;
    };

    PartitionWriter(std::size_t partitions, ChunkSizes chunks, BlockSizes blocks, Context& parent,
                    SpillSpace& spill);

    /// Finds a place for each row. Its hash is hashes[row], which may be null if there is one partition.
    void place(Selection rows, const std::uint64_t* hashes, const std::uint32_t* sizes, std::byte** targets);
    /// Must come between place() and any reading.
    void seal();
    void spill(std::size_t buffer_bytes);
    /// After a last spill.
    void release() { chunks_.trim(); }

    std::size_t rows_held() const { return held_.rows; }
    std::size_t bytes() const { return context_.bytes(); }
    std::size_t spills() const { return directories_.size(); }

    // For readers, which may be many.

    RowTotals totals(std::size_t partition) const { return totals_[partition]; }
    const Chunk* first_chunk(std::size_t partition) const { return partitions_[partition].first; }
    /// Adds to `found` what one spill wrote of these partitions.
    void find_spilled(std::size_t spill, PartitionRange range, IoQueue& queue, SpilledRows& found) const;

    void report(MemoryReport& report) const;

private:
    struct Partition {
        std::byte* next = nullptr;
        std::byte* limit = nullptr;
        Chunk* first = nullptr;
        Chunk* last = nullptr;
        /// In memory. The bytes are those of the chunks that are closed.
        RowTotals held;
    };

    void add_chunk(Partition& partition, std::size_t row_bytes);
    static void close_chunk(Partition& partition);

    Context context_;
    GenerationContext chunks_;
    ChunkSizes chunk_sizes_;
    Array<Partition> partitions_;
    RowTotals held_;
    std::size_t most_row_bytes_ = 0;
    /// For each partition: what has been sealed, in memory or spilled.
    Array<RowTotals> totals_;

    SpillArea area_;
    /// The area's file, once there is one. Asking the area for it is not thread-safe.
    SpillFile* file_ = nullptr;
    /// Where each spill's directory lies. For each partition, and their end, it has all that came before.
    Array<std::uint64_t> directories_;
};

}  // namespace sortie::engine
