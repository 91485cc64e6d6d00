// The encoding of levels and of positions in a dictionary, which Parquet calls RLE. It is a series of runs:
//
//   | varint: 2 * count | one number |    or    | varint: 2 * groups + 1 | packed numbers |
#pragma once

#include "formats/parquet/byte_reader.hpp"
#include "formats/parquet/packed_bits.hpp"

namespace sortie::engine::parquet {

class RunDecoder {
public:
    RunDecoder() = default;
    /// kSlackBytes must follow the bytes.
    RunDecoder(std::string_view bytes, unsigned width);
    /// For bytes that are a single packed run, without its header.
    static RunDecoder of_packed(std::string_view bytes, unsigned width);

    void read(std::span<std::uint32_t> out);
    /// Moves past the next `count` numbers if it can tell at once that they all are `value`.
    bool skip_repeats(std::uint32_t value, std::size_t count);

    // For bytes that come a part at a time. Unless they have ended, kBytesAhead must be there before each
    // read.

    static constexpr std::size_t kBytesAhead =
        32 * kKiB;  // a batch of the shortest runs, and then the longest
    /// How many of its last bytes it still needs.
    std::size_t unread_bytes() const;
    /// Those bytes have moved, and more may follow them.
    void resume(std::string_view unread);

private:
    void start_run();

    ByteReader bytes_;
    unsigned width_ = 0;
    std::size_t run_size_ = 0;
    std::size_t position_ = 0;
    /// Empty if the run repeats a number.
    std::string_view packed_;
    /// A long packed run is taken as several.
    std::size_t later_groups_ = 0;
    std::uint32_t repeated_ = 0;
};

void encode_runs(std::span<const std::uint32_t> values, unsigned width, ByteBuffer& out);
void encode_repeats(std::uint32_t value, std::size_t count, unsigned width, ByteBuffer& out);

}  // namespace sortie::engine::parquet
