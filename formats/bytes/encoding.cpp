#include "formats/bytes/encoding.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "memory/budget.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

class Transcoder {
public:
    Transcoder(ByteSource source, std::string_view encoding)
        : source_(std::move(source)),
          encoding_(encoding),
          converter_(iconv_open("UTF-8", encoding == "WIN1252" ? "CP1252" : encoding_.c_str())) {
        if (converter_ == reinterpret_cast<iconv_t>(-1))
            fail(sqlstate::kInvalidParameterValue, "encoding \"{}\" is not available", encoding_);
    }
    Transcoder(const Transcoder&) = delete;
    ~Transcoder() { iconv_close(converter_); }

    std::size_t read(std::span<char> buffer) {
        while (unread_.empty() && convert_more()) continue;
        const std::size_t count = unread_.copy(buffer.data(), buffer.size());
        unread_.remove_prefix(count);
        return count;
    }

private:
    static constexpr std::size_t kInputBytes = 8 * kKiB;
    static constexpr std::size_t kLargestGrowth = 4;

    bool convert_more() {
        const std::size_t got = source_(std::span(input_).subspan(held_));
        held_ += got;
        char* from = input_.data();
        char* to = output_.data();
        std::size_t room = output_.size();
        iconv(converter_, &from, &held_, &to, &room);
        // EINVAL is a character whose end is yet to be read.
        if (held_ > 0 && (errno != EINVAL || got == 0)) {
            fail(sqlstate::kCharacterNotInRepertoire, "invalid byte sequence for encoding \"{}\": 0x{:02x}",
                 encoding_, static_cast<unsigned char>(*from));
        }
        std::memmove(input_.data(), from, held_);
        unread_ = {output_.data(), to};
        return got > 0;
    }

    ByteSource source_;
    std::string encoding_;
    iconv_t converter_;
    std::array<char, kInputBytes> input_;
    std::size_t held_ = 0;
    std::array<char, kLargestGrowth * kInputBytes> output_;
    std::string_view unread_;
};

}  // namespace

ByteSource decoded_to_utf8(ByteSource source, std::string_view encoding) {
    if (encoding == "UTF8") return source;
    auto transcoder = std::make_shared<Transcoder>(std::move(source), encoding);
    return [transcoder](std::span<char> buffer) { return transcoder->read(buffer); };
}

}  // namespace sortie::engine
