#include "formats/parquet/page_reader.hpp"

#include "formats/parquet/footer.hpp"

namespace sortie::engine::parquet {
namespace {

// A header does not say how long it is. Only one with long texts for statistics needs a second try.
constexpr std::size_t kUsualHeaderBytes = 256;
constexpr std::size_t kLargestHeaderBytes = 16 * kMiB;
constexpr std::size_t kHeaderGrowth = 16;

// A query holds a page for each column and thread.
constexpr std::size_t kPagePartOfLimit = 64;
constexpr std::size_t kAlwaysWholeBytes = 1536 * kKiB;  // most writers aim at 1 MB

}  // namespace

void PageReader::start(const ChunkMetadata& chunk) {
    codec_ = chunk.codec;
    // Writers have put 0 for either offset. Some have also understated the chunk's size, so we go by its
    // entries.
    const auto known = [](std::uint64_t offset) { return offset < kMagic.size() ? UINT64_MAX : offset; };
    next_offset_ = std::min(known(chunk.dictionary_offset), known(chunk.data_offset));
}

void PageReader::load(std::uint64_t offset, std::size_t bytes, ByteBuffer& out) const {
    out.clear();
    out.reserve(bytes + kSlackBytes);
    read_exactly(space_.file, offset, {out.extend(bytes), bytes});
}

PageHeader PageReader::next() {
    require_intact(next_offset_ < space_.end, "a page lies outside the file");
    const std::size_t most = std::min(space_.end - next_offset_, kLargestHeaderBytes);
    std::optional<PageHeader> header;
    for (std::size_t bytes = kUsualHeaderBytes; !header; bytes *= kHeaderGrowth) {
        load(next_offset_, std::min(bytes, most), space_.stored_page);
        ThriftReader in(space_.stored_page.view());
        try {
            header = read_page_header(in);
            next_offset_ += space_.stored_page.size() - in.rest().size() + header->stored_bytes;
        } catch (const Error&) {
            if (bytes >= most) throw;
        }
    }
    require_intact(next_offset_ <= space_.end, "a page lies outside the file");
    return *header;
}

std::unique_ptr<PageStream> PageReader::stream(const PageHeader& header) const {
    const std::size_t most = std::max(space_.context.budget().limit() / kPagePartOfLimit, kAlwaysWholeBytes);
    if (header.bytes <= most || header.kind != PageKind::kData || header.checksum ||
        !PageStream::can_read(codec_))
        return nullptr;
    return std::make_unique<PageStream>(space_.file, next_offset_ - header.stored_bytes, header.stored_bytes,
                                        codec_, space_.context);
}

void PageReader::read(const PageHeader& header, ByteBuffer& out) {
    const bool is_compressed = codec_ != Codec::kNone && header.is_compressed;
    ByteBuffer& stored = is_compressed ? space_.stored_page : out;
    load(next_offset_ - header.stored_bytes, header.stored_bytes, stored);
    require_intact(!header.checksum || matches_checksum(stored.view(), *header.checksum),
                   "a page fails its checksum");
    if (!is_compressed) return;

    ByteReader in(stored.view());
    const std::string_view levels = in.take(header.repetition_bytes + header.definition_bytes);
    require_intact(levels.size() <= header.bytes, "a page is smaller than its levels");
    out.clear();
    out.reserve(levels.size() + kSlackBytes);
    out.append(levels);
    space_.codecs.decompress(codec_, in.rest(), header.bytes - levels.size(), out);
}

}  // namespace sortie::engine::parquet
