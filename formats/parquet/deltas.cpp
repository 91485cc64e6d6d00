#include "formats/parquet/deltas.hpp"

#include <array>
#include <bit>

namespace sortie::engine::parquet {
namespace {

constexpr std::size_t kMiniblockUnit = 32;
constexpr std::size_t kLargestDeltaBlock = kMiB;  // writers use 128 to 2,048

// What other writers use, and so what every reader is known to take.
constexpr std::size_t kWrittenMiniblocks = 4;
constexpr std::size_t kWrittenBlock = kWrittenMiniblocks * kMiniblockUnit;

/// `plain` has the value before the block, and then its `count` values.
template <class Word>
void encode_delta_block(const char* plain, std::size_t count, ByteBuffer& out) {
    using Signed = std::make_signed_t<Word>;
    std::array<Word, kWrittenBlock> deltas;
    Signed least = std::numeric_limits<Signed>::max();
    for (std::size_t i = 0; i < count; ++i, plain += sizeof(Word)) {
        deltas[i] = load_at<Word>(plain + sizeof(Word)) - load_at<Word>(plain);
        least = std::min(least, static_cast<Signed>(deltas[i]));
    }
    out.append_varint(zigzag(least));
    std::size_t width_at = out.size();
    std::fill_n(out.extend(kWrittenMiniblocks), kWrittenMiniblocks, 0);
    for (std::size_t first = 0; first < count; first += kMiniblockUnit) {
        const std::span miniblock(&deltas[first], std::min(kMiniblockUnit, count - first));
        Word bits = 0;
        for (Word& delta : miniblock) bits |= delta -= static_cast<Word>(least);
        const auto width = static_cast<unsigned>(std::bit_width(bits));
        out[width_at++] = static_cast<char>(width);
        pack<Word>(miniblock, width, kMiniblockUnit / kGroupSize, out);
    }
}

template <class Word>
void encode_deltas_of(std::string_view plain, ByteBuffer& out) {
    const std::size_t count = plain.size() / sizeof(Word);
    for (const std::size_t number : {kWrittenBlock, kWrittenMiniblocks, count}) out.append_varint(number);
    out.append_varint(zigzag(count == 0 ? 0 : load_at<std::make_signed_t<Word>>(plain.data())));
    for (std::size_t at = 1; at < count; at += kWrittenBlock)
        encode_delta_block<Word>(&plain[(at - 1) * sizeof(Word)], std::min(kWrittenBlock, count - at), out);
}

}  // namespace

DeltaDecoder::DeltaDecoder(std::string_view bytes, bool is_32_bits) : bytes_(bytes), is_32_bits_(is_32_bits) {
    const std::uint64_t block_size = bytes_.varint();
    miniblocks_per_block_ = bytes_.varint();
    miniblock_size_ = position_ = block_size / std::max<std::size_t>(miniblocks_per_block_, 1);
    require_intact(block_size <= kLargestDeltaBlock && miniblocks_per_block_ > 0 && miniblock_size_ > 0 &&
                       miniblock_size_ % kGroupSize == 0,
                   "a block of deltas has an impossible size");
    left_ = bytes_.varint();
    last_ = static_cast<std::uint64_t>(bytes_.signed_varint());
}

void DeltaDecoder::start_miniblock() {
    if (widths_.empty()) {
        least_ = static_cast<std::uint64_t>(bytes_.signed_varint());
        widths_ = bytes_.take(miniblocks_per_block_);
    }
    width_ = static_cast<unsigned char>(widths_.front());
    widths_.remove_prefix(1);
    require_intact(width_ <= 64, "packed numbers are too wide");
    // Some writers leave out the padding of the last one.
    const std::size_t needed = (std::min(miniblock_size_, left_) * width_ + 7) / 8;
    const std::size_t padded = miniblock_size_ / kGroupSize * width_;
    packed_ = bytes_.take(std::clamp(bytes_.rest().size(), needed, padded)).data();
    position_ = 0;
}

void DeltaDecoder::read(std::span<std::int64_t> out) {
    require_intact(out.size() <= left_, "a page has too few values");
    std::span unread(reinterpret_cast<std::uint64_t*>(out.data()), out.size());
    if (!out.empty() && std::exchange(is_first_, false)) {
        unread[0] = last_;
        unread = unread.subspan(1);
        --left_;
    }
    while (!unread.empty()) {
        if (position_ == miniblock_size_) start_miniblock();
        const std::span part = unread.first(std::min(unread.size(), miniblock_size_ - position_));
        unpack(packed_, width_, position_, part);
        std::uint64_t last = last_;
        for (const std::uint64_t least = least_; std::uint64_t & value : part) value = last += value + least;
        last_ = last;
        position_ += part.size();
        left_ -= part.size();
        unread = unread.subspan(part.size());
    }
    if (!is_32_bits_) return;
    for (std::int64_t& value : out) value = static_cast<std::int32_t>(value);
}

std::string_view DeltaDecoder::rest() const {
    DeltaDecoder ahead = *this;
    for (ahead.left_ -= left_ > 0; ahead.left_ > 0; ahead.left_ -= std::min(ahead.left_, miniblock_size_))
        ahead.start_miniblock();
    return ahead.bytes_.rest();
}

void encode_deltas(std::string_view plain, std::size_t bytes_each, ByteBuffer& out) {
    (bytes_each == 4 ? encode_deltas_of<std::uint32_t> : encode_deltas_of<std::uint64_t>)(plain, out);
}

}  // namespace sortie::engine::parquet
