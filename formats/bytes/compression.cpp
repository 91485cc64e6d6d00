#include "formats/bytes/compression.hpp"

#include "formats/bytes/stream_codec.hpp"
#include "memory/array.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMagicBytes = 4;
constexpr std::size_t kCompressedReadBytes = 32 * kKiB;

class Decompressor {
public:
    Decompressor(ByteSource source, Context& context) : source_(std::move(source)), buffer_(context) {}

    std::size_t read(std::span<char> out) {
        if (buffer_.empty()) start();
        if (!expander_) {
            if (unread_.empty()) return has_ended_ ? 0 : source_(out);
            const std::size_t count = unread_.copy(out.data(), out.size());
            unread_.remove_prefix(count);
            return count;
        }
        for (;;) {
            if (const std::size_t made = expander_->expand(unread_, out); made > 0) return made;
            if (!unread_.empty()) continue;
            unread_ = {buffer_.data(), has_ended_ ? 0 : source_(buffer_.span())};
            if (!unread_.empty()) continue;
            if (expander_->is_between_parts()) return 0;
            fail(sqlstate::kBadCopyFileFormat, "the compressed data is cut short");
        }
    }

private:
    void start() {
        buffer_.resize(kMagicBytes);
        unread_ = {buffer_.data(), read_fully(source_, buffer_.span())};
        has_ended_ = unread_.size() < kMagicBytes;
        const std::string_view name = compression_of_content(unread_);
        if (name.empty()) return;
        expander_ = (name == "gzip" ? make_gzip_expander : make_zstd_expander)(buffer_.context());
        buffer_.resize(kCompressedReadBytes);
        unread_ = {buffer_.data(), unread_.size()};
    }

    ByteSource source_;
    Array<char> buffer_;
    std::string_view unread_;
    bool has_ended_ = false;
    std::unique_ptr<Expander> expander_;
};

}  // namespace

std::string_view compression_of_name(std::string_view path) {
    const std::string name = to_lower(path);
    return name.ends_with(".gz") ? "gzip" : name.ends_with(".zst") ? "zstd" : "";
}

std::string_view without_compression(std::string_view path) {
    return compression_of_name(path).empty() ? path : path.substr(0, path.rfind('.'));
}

std::string_view compression_of_content(std::string_view head) {
    if (head.starts_with("\x1F\x8B")) return "gzip";
    // pzstd starts with a frame that readers skip.
    return head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("\x50\x2A\x4D\x18") ? "zstd" : "";
}

ByteSource decompressed(ByteSource source, Context& context) {
    return std::bind_front(&Decompressor::read, std::make_shared<Decompressor>(std::move(source), context));
}

std::unique_ptr<Compressor> make_compressor(std::string_view name, Context& context) {
    if (name == "gzip") return make_gzip_compressor(context);
    if (name == "zstd") return make_zstd_compressor(context);
    if (name.empty() || is_among(name, "none uncompressed")) return nullptr;
    throw Error(sqlstate::kInvalidParameterValue, fmt::format("COPY compression \"{}\" not recognized", name),
                {}, "A file of text takes gzip, zstd or none.");
}

}  // namespace sortie::engine
