#pragma once

#include "executor/runtime/row_packer.hpp"
#include "executor/runtime/runtime.hpp"
#include "executor/spill/spill_stream.hpp"
#include "memory/allowance.hpp"
#include "memory/generation_context.hpp"

namespace sortie::engine {

/// One thread's rows, dealt into partitions by the hash of some columns. Each partition is a chain of
/// small chunks. When memory is full they are all written out, one partition after another, so that
/// however many there are, the write is one long one. It ends with a directory of where each begins,
/// which in memory would grow with the data.
class Scatter {
public:
    /// `table_bytes` bounds the memory that partly filled chunks may waste.
    Scatter(const RowPacker& packer, std::vector<std::size_t> key_columns, std::size_t partitions,
            std::size_t table_bytes, BlockSizes blocks, std::size_t share, Context& parent, Runtime& runtime);

    void add(Batch& batch);
    /// Writes what is in memory, and gives the memory back.
    void spill_and_release();

    bool has_spilled() const { return area_.bytes_written > 0; }
    std::size_t rows_held(std::size_t partition) const { return partitions_[partition].rows; }
    /// Points at each of the partition's rows in memory, and returns the end of the pointers.
    RowPointer* list_rows(std::size_t partition, RowPointer* out) const;
    /// Reads from the directories where the partition's spilled rows lie. Thread-safe.
    SpilledRows find_spilled(std::size_t partition, IoQueue& queue) const;
    void report(MemoryReport& report) const;

private:
    /// Rows follow it, back to back.
    struct Chunk {
        Chunk* previous;
        /// Where the previous chunk's rows end.
        const std::byte* previous_end;
    };
    struct Partition {
        std::byte* next = nullptr;
        std::byte* limit = nullptr;
        Chunk* last = nullptr;
        std::size_t rows = 0;
    };

    void add_chunk(Partition& partition, std::size_t row_bytes);
    template <class Visit>
    static void for_each_chunk(const Partition& partition, const Visit& visit);
    void spill();

    const RowPacker& packer_;
    std::vector<std::size_t> key_columns_;
    Allowance allowance_;
    Context context_;
    GenerationContext chunks_;
    std::size_t chunk_bytes_;
    std::size_t row_bytes_ = 0;
    std::size_t most_row_bytes_ = 0;
    Array<Partition> partitions_;
    SpillArea area_;
    /// The area's file, once there is one. Asking the area for it is not thread-safe.
    SpillFile* file_ = nullptr;
    Array<std::uint64_t> directories_;
    Array<std::size_t> rows_spilled_;
};

}  // namespace sortie::engine
