#include "formats/bytes/codec_memory.hpp"
#include "formats/bytes/stream_codec.hpp"
#include "types/failure.hpp"

#ifdef SORTIE_ZLIB
#include <zlib.h>
#endif

namespace sortie::engine {

#ifdef SORTIE_ZLIB

namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;             // how zlib is asked for gzip's wrapper
constexpr int kGzipMemoryLevel = 8;                     // zlib's default
constexpr std::size_t kMostBytesForZlib = 1024 * kMiB;  // it counts in 32 bits

class ZlibStream {
protected:
    explicit ZlibStream(Context& context) : memory_(context) {}

    void check(int status) {
        memory_.check();
        if (status >= Z_OK || status == Z_BUF_ERROR) return;
        fail(sqlstate::kBadCopyFileFormat, "the gzip data is damaged: {}",
             stream_.msg != nullptr ? stream_.msg : zError(status));
    }

    /// Moves both past what inflate() or deflate() has used, and returns its status.
    int run(int (*step)(z_stream*, int), int flush, std::string_view& input, std::span<char>& out) {
        const auto given = static_cast<uInt>(std::min(input.size(), kMostBytesForZlib));
        const auto room = static_cast<uInt>(std::min(out.size(), kMostBytesForZlib));
        stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
        stream_.avail_in = given;
        stream_.next_out = reinterpret_cast<Bytef*>(out.data());
        stream_.avail_out = room;
        const int status = step(&stream_, given == input.size() ? flush : Z_NO_FLUSH);
        check(status);
        input.remove_prefix(given - stream_.avail_in);
        out = out.subspan(room - stream_.avail_out);
        return status;
    }

    CodecMemory memory_;
    z_stream stream_{
        .zalloc = CodecMemory::allocate_items, .zfree = CodecMemory::release, .opaque = &memory_};
};

class GzipExpander final : public Expander, ZlibStream {
public:
    explicit GzipExpander(Context& context) : ZlibStream(context) {
        check(inflateInit2(&stream_, kGzipWindow));
    }
    ~GzipExpander() override { inflateEnd(&stream_); }

    std::size_t expand(std::string_view& input, std::span<char> out) override {
        if (has_ended_part_) {
            // Some archivers pad the file with zeros.
            input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
            if (input.empty()) return 0;
            inflateReset(&stream_);
        }
        const std::size_t room = out.size();
        has_ended_part_ = run(inflate, Z_NO_FLUSH, input, out) == Z_STREAM_END;
        return room - out.size();
    }
    bool is_between_parts() const override { return has_ended_part_; }

private:
    bool has_ended_part_ = false;
};

class GzipCompressor final : public Compressor, ZlibStream {
public:
    explicit GzipCompressor(Context& context) : ZlibStream(context) {
        check(deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, kGzipMemoryLevel,
                           Z_DEFAULT_STRATEGY));
    }
    ~GzipCompressor() override { deflateEnd(&stream_); }

    void append_part(std::pmr::string& out, std::string_view text) override {
        deflateReset(&stream_);
        const std::size_t start = out.size();
        out.resize(start + deflateBound(&stream_, text.size()));
        std::span<char> room = std::span(out).subspan(start);
        while (run(deflate, Z_FINISH, text, room) == Z_OK) continue;
        out.resize(out.size() - room.size());
    }
};

}  // namespace

std::unique_ptr<Expander> make_gzip_expander(Context& context) {
    return std::make_unique<GzipExpander>(context);
}

std::unique_ptr<Compressor> make_gzip_compressor(Context& context) {
    return std::make_unique<GzipCompressor>(context);
}

#else

[[noreturn]] static void fail_without_gzip() {
    fail(sqlstate::kFeatureNotSupported, "gzip is not supported: sortie was built without SORTIE_ZLIB");
}

std::unique_ptr<Expander> make_gzip_expander(Context&) { fail_without_gzip(); }
std::unique_ptr<Compressor> make_gzip_compressor(Context&) { fail_without_gzip(); }

#endif

}  // namespace sortie::engine
