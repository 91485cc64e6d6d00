// The values of one page as they are stored, in any encoding that needs no dictionary.
#pragma once

#include "formats/parquet/deltas.hpp"
#include "formats/parquet/metadata.hpp"
#include "formats/parquet/runs.hpp"

namespace sortie::engine::parquet {

/// Values on their way from a page to a vector. Booleans and numbers are words, with 32 bits extended by
/// their sign and floats as their bits. The others are views.
struct StoredValues {
    explicit StoredValues(Context& context) : words(context), views(context), numbers(context) {}

    Array<std::int64_t> words;
    Array<std::string_view> views;
    /// If not empty: all the views lie in it, with only ASCII between them. So one pass checks them as text.
    std::string_view stretch;
    /// Room for what a RunDecoder gives.
    Array<std::uint32_t> numbers;
};

/// The bytes that a value takes; 0 for booleans and for those that vary.
std::size_t width_of(const SchemaElement& leaf);

class ValueDecoder {
public:
    ValueDecoder(const SchemaElement& leaf, Context& context)
        : physical_(*leaf.physical), width_(width_of(leaf)), built_(context), previous_(context) {}

    /// It may change the page, which kSlackBytes must follow.
    void start(Encoding encoding, std::span<char> page);
    /// How many of the next `count` values are worth reading at once. Those that it has to build take memory.
    std::size_t limit(std::size_t count) const;
    /// Views stay valid until the next call.
    void read(std::size_t count, StoredValues& out);

    // For plain values that come a part at a time.

    std::size_t unread_bytes() const { return bytes_.rest().size(); }
    /// How many of the next `count` are there in full.
    std::size_t count_whole(std::size_t count) const;

private:
    void read_booleans(std::size_t count, StoredValues& out);
    void read_fixed(std::string_view plain, StoredValues& out) const;
    std::string_view join_streams(std::size_t count);
    void read_counted(StoredValues& out);
    void read_suffixes(StoredValues& out);
    void add_prefixes(StoredValues& out);

    Physical physical_;
    std::size_t width_;
    Encoding encoding_ = Encoding::kPlain;
    ByteReader bytes_;
    RunDecoder booleans_;
    /// Integers, or the lengths of byte strings.
    DeltaDecoder deltas_;
    /// How much each byte string shares with the previous one.
    DeltaDecoder prefixes_;
    std::size_t streamed_ = 0;
    ByteBuffer built_;
    ByteBuffer previous_;
};

}  // namespace sortie::engine::parquet
