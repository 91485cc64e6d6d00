#pragma once

// How a hash table that does not fit gets smaller: its input is split by hash into files, each of
// which holds all the rows of some keys, and is then handled alone.

#include <deque>

#include "executor/hash/row_hash_table.hpp"
#include "executor/runtime/runtime.hpp"
#include "executor/spill/spill_stream.hpp"

namespace sortie::engine {

class PartitionWriter {
public:
    /// How many partitions a node with this share writes at once. Their buffers take a quarter of it.
    static std::size_t fan_out(std::size_t share);

    PartitionWriter(const RowPacker& packer, SpillArea& area, Context& context, std::size_t share,
                    std::size_t partitions);

    void add(Batch& batch, Selection rows, const HashedKeys& keys);
    /// For a row that the packer has packed already.
    void add(RowPointer row, std::uint64_t hash);
    std::vector<SpilledRows> finish();

private:
    const RowPacker& packer_;
    SharedBuffers buffers_;
    std::deque<SpillWriter> writers_;
    Array<std::byte> packed_;
};

/// Reads a partition back.
class PartitionReader final : public Operator {
public:
    PartitionReader(SpilledRows rows, const RowPacker& packer, SpillArea& area, Context& context,
                    Runtime& runtime);
    Batch* next() override;

private:
    SpilledRows rows_;
    const RowPacker& packer_;
    const Interrupt& interrupt_;
    SpillReader reader_;
    Batch batch_;
};

}  // namespace sortie::engine
