// Integers as the differences between neighbours, which Parquet calls DELTA_BINARY_PACKED.
//
//   | block size | miniblocks in a block | count | first value | blocks |
//   block = | least difference | a width for each miniblock | miniblocks |
//
// A miniblock packs what each difference has above the least. The arithmetic wraps around, at 32 bits for
// integers of that size.
#pragma once

#include "formats/parquet/byte_reader.hpp"
#include "formats/parquet/packed_bits.hpp"

namespace sortie::engine::parquet {

class DeltaDecoder {
public:
    DeltaDecoder() = default;
    /// kSlackBytes must follow the bytes.
    DeltaDecoder(std::string_view bytes, bool is_32_bits);

    /// How many are still to be read.
    std::size_t size() const { return left_; }
    void read(std::span<std::int64_t> out);
    /// What follows the last of the integers. None has been read yet.
    std::string_view rest() const;

private:
    void start_miniblock();

    ByteReader bytes_;
    bool is_32_bits_ = false;
    std::size_t miniblocks_per_block_ = 0;
    std::size_t miniblock_size_ = 0;
    std::uint64_t left_ = 0;
    bool is_first_ = true;
    std::uint64_t last_ = 0;

    std::uint64_t least_ = 0;
    /// Of the block's further miniblocks.
    std::string_view widths_;
    unsigned width_ = 0;
    const char* packed_ = nullptr;
    std::size_t position_ = 0;
};

/// `plain` is integers of `bytes_each`, which is 4 or 8.
void encode_deltas(std::string_view plain, std::size_t bytes_each, ByteBuffer& out);

}  // namespace sortie::engine::parquet
