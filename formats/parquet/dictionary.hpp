// The distinct values of a chunk that is being written, if they are few enough to save room.
#pragma once

#include "formats/parquet/pieces.hpp"

namespace sortie::engine::parquet {

class Dictionary {
public:
    explicit Dictionary(Context& context) : slots_(context), plain_(context), positions_(context) {}

    /// `bits_each` is what a value would take without it. Returns false as soon as it would save nothing, or
    /// if it `is_unlikely` to, as soon as the first values prove to be nearly all different.
    bool build(std::span<const Segment> segments, std::size_t width, double bits_each, bool is_unlikely);

    std::size_t size() const { return size_; }
    std::string_view plain() const { return plain_.view(); }
    /// Of all the values.
    std::span<const std::uint32_t> positions() const { return positions_.span(); }

private:
    template <class Key>
    bool build_of(std::span<const Segment> segments, std::size_t width, std::size_t most, bool is_unlikely);

    /// A hash table of positions, each plus one.
    Array<std::uint32_t> slots_;
    std::size_t size_ = 0;
    ByteBuffer plain_;
    Array<std::uint32_t> positions_;
};

}  // namespace sortie::engine::parquet
