#include "formats/parquet/page_stream.hpp"

#include "formats/parquet/footer.hpp"
#include "formats/parquet/packed_bits.hpp"

namespace sortie::engine::parquet {
namespace {

/// Snappy's library has no streams, but it compresses so many bytes at a time, each block without the others.
constexpr std::size_t kSnappyBlockBytes = 64 * kKiB;
constexpr std::size_t kStreamedBytes = 2 * kSnappyBlockBytes;  // more than a block takes when stored

/// Moves past one literal or copy, and returns how many bytes it stands for.
std::size_t skip_snappy_element(ByteReader& in) {
    constexpr std::size_t kLongestInTag = 60;
    const std::size_t tag = in.fixed<std::uint8_t>();
    std::size_t length = tag / 4 + 1;
    if (const std::size_t kind = tag % 4; kind > 0) {
        in.take(std::size_t{1} << (kind - 1));
        return kind == 1 ? tag / 4 % 8 + 4 : length;
    }
    if (length > kLongestInTag) {
        std::uint32_t stored = 0;
        in.take(length - kLongestInTag).copy(reinterpret_cast<char*>(&stored), sizeof stored);
        length = std::size_t{stored} + 1;
    }
    return in.take(length).size();
}

}  // namespace

bool PageStream::can_read(Codec codec) {
    return codec == Codec::kNone || codec == Codec::kSnappy || codec == Codec::kGzip || codec == Codec::kZstd;
}

PageStream::PageStream(File& file, std::uint64_t offset, std::size_t stored_bytes, Codec codec,
                       Context& context)
    : file_(file),
      offset_(offset),
      end_(offset + stored_bytes),
      codec_(codec),
      stored_(context),
      codecs_(context),
      block_(context) {
    require_codec(codec);
    if (codec == Codec::kGzip) expander_ = make_gzip_expander(context);
    if (codec == Codec::kZstd) expander_ = make_zstd_expander(context);
    top_up();
    if (codec != Codec::kSnappy) return;
    ByteReader in(unread_);
    in.varint();  // the size of the whole
    unread_ = in.rest();
}

bool PageStream::fill(ByteBuffer& out, std::size_t bytes) {
    while (out.size() < bytes && !has_ended_) {
        top_up();
        const std::size_t before = out.size();
        add_part(out);
        has_ended_ = out.size() == before && unread_.empty() && offset_ == end_;
    }
    require_intact(!has_ended_ || !expander_ || expander_->is_between_parts(), "a page does not decompress");
    out.reserve(out.size() + kSlackBytes);
    return out.size() >= bytes;
}

void PageStream::top_up() {
    if (unread_.size() >= kStreamedBytes || offset_ == end_) return;
    stored_.keep_last(unread_.size());
    const std::size_t bytes = std::min(2 * kStreamedBytes, end_ - offset_);
    read_exactly(file_, std::exchange(offset_, offset_ + bytes), {stored_.extend(bytes), bytes});
    unread_ = stored_.view();
}

void PageStream::add_part(ByteBuffer& out) {
    if (codec_ == Codec::kNone) return out.append(std::exchange(unread_, {}));
    if (codec_ == Codec::kSnappy) return add_snappy_block(out);
    const std::size_t start = out.size();
    out.resize(start + expander_->expand(unread_, {out.extend(kStreamedBytes), kStreamedBytes}));
}

void PageStream::add_snappy_block(ByteBuffer& out) try {
    ByteReader in(unread_);
    std::size_t bytes = 0;
    while (bytes < kSnappyBlockBytes && !in.rest().empty()) bytes += skip_snappy_element(in);
    block_.clear();
    block_.append_varint(bytes);
    block_.append(unread_.substr(0, unread_.size() - in.rest().size()));
    unread_ = in.rest();
    codecs_.decompress(Codec::kSnappy, block_.view(), bytes, out);
} catch (const Error& error) {
    throw Error(error.sqlstate(), error.what(), {},
                "This large page was read in parts, which not every writer's snappy allows. A larger "
                "memory_limit reads it whole.");
}

}  // namespace sortie::engine::parquet
