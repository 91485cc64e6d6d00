#include "formats/bytes/codec_memory.hpp"
#include "formats/bytes/stream_codec.hpp"
#include "types/failure.hpp"

#ifdef SORTIE_ZSTD
#define ZSTD_STATIC_LINKING_ONLY  // for its allocation hooks, which the shared library exports too
#include <zstd.h>
#endif

namespace sortie::engine {

#ifdef SORTIE_ZSTD

namespace {

class ZstdStream {
protected:
    explicit ZstdStream(Context& context) : memory_(context) {}

    ZSTD_customMem hooks() { return {CodecMemory::allocate, CodecMemory::release, &memory_}; }
    std::size_t checked(std::size_t result) {
        memory_.check();
        if (ZSTD_isError(result) == 0) return result;
        fail(sqlstate::kBadCopyFileFormat, "the zstd data is damaged: {}", ZSTD_getErrorName(result));
    }

    CodecMemory memory_;
};

class ZstdExpander final : public Expander, ZstdStream {
public:
    explicit ZstdExpander(Context& context) : ZstdStream(context), state_(ZSTD_createDCtx_advanced(hooks())) {
        memory_.check();
        // The memory limit decides how large a window may be.
        ZSTD_DCtx_setParameter(state_, ZSTD_d_windowLogMax, ZSTD_WINDOWLOG_MAX);
    }
    ~ZstdExpander() override { ZSTD_freeDCtx(state_); }

    std::size_t expand(std::string_view& input, std::span<char> out) override {
        if (has_ended_part_ && input.empty()) return 0;
        ZSTD_inBuffer from{input.data(), input.size(), 0};
        ZSTD_outBuffer to{out.data(), out.size(), 0};
        has_ended_part_ = checked(ZSTD_decompressStream(state_, &to, &from)) == 0;
        input.remove_prefix(from.pos);
        return to.pos;
    }
    bool is_between_parts() const override { return has_ended_part_; }

private:
    ZSTD_DCtx* state_;
    bool has_ended_part_ = false;
};

class ZstdCompressor final : public Compressor, ZstdStream {
public:
    explicit ZstdCompressor(Context& context)
        : ZstdStream(context), state_(ZSTD_createCCtx_advanced(hooks())) {
        memory_.check();
        ZSTD_CCtx_setParameter(state_, ZSTD_c_checksumFlag, 1);
        // Tables of 256 KB, so that a worker's share has room for them.
        constexpr int kTableBits = 15;
        ZSTD_CCtx_setParameter(state_, ZSTD_c_hashLog, kTableBits);
        ZSTD_CCtx_setParameter(state_, ZSTD_c_chainLog, kTableBits);
    }
    ~ZstdCompressor() override { ZSTD_freeCCtx(state_); }

    void append_part(std::pmr::string& out, std::string_view text) override {
        const std::size_t start = out.size();
        const std::size_t room = ZSTD_compressBound(text.size());
        out.resize(start + room);
        out.resize(start + checked(ZSTD_compress2(state_, &out[start], room, text.data(), text.size())));
    }

private:
    ZSTD_CCtx* state_;
};

}  // namespace

std::unique_ptr<Expander> make_zstd_expander(Context& context) {
    return std::make_unique<ZstdExpander>(context);
}

std::unique_ptr<Compressor> make_zstd_compressor(Context& context) {
    return std::make_unique<ZstdCompressor>(context);
}

#else

[[noreturn]] static void fail_without_zstd() {
    fail(sqlstate::kFeatureNotSupported, "zstd is not supported: sortie was built without SORTIE_ZSTD");
}

std::unique_ptr<Expander> make_zstd_expander(Context&) { fail_without_zstd(); }
std::unique_ptr<Compressor> make_zstd_compressor(Context&) { fail_without_zstd(); }

#endif

}  // namespace sortie::engine
