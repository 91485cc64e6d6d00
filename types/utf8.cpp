#include "types/utf8.hpp"

#include <utf8proc.h>
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "types/failure.hpp"

namespace sortie::engine {

std::size_t valid_utf8_prefix(std::string_view bytes) {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    std::size_t at = 0;
    while (at < bytes.size()) {
        // Subtracting 1 sets the high bit of a zero byte, so this passes eight bytes from 1 to 127.
        for (std::uint64_t word; at + sizeof word <= bytes.size(); at += sizeof word) {
            std::memcpy(&word, bytes.data() + at, sizeof word);
            if ((word | (word - kOnes)) & (kOnes << 7)) break;
        }
        while (at < bytes.size() && static_cast<signed char>(bytes[at]) > 0) ++at;
        if (at == bytes.size() || bytes[at] == '\0') break;
        utf8proc_int32_t code_point;
        const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data() + at),
                                             static_cast<utf8proc_ssize_t>(bytes.size() - at), &code_point);
        if (length <= 0) break;
        at += static_cast<std::size_t>(length);
    }
    return at;
}

void require_utf8(std::string_view bytes) {
    const std::size_t valid = valid_utf8_prefix(bytes);
    if (valid == bytes.size()) return;
    fail(sqlstate::kCharacterNotInRepertoire, "invalid byte sequence for encoding \"UTF8\": 0x{:02x}",
         static_cast<unsigned char>(bytes[valid]));
}

std::size_t count_characters(std::string_view text) {
    constexpr std::uint64_t kOnes = 0x0101010101010101;
    std::size_t continuations = 0;
    std::size_t at = 0;
    for (std::uint64_t word; at + sizeof word <= text.size(); at += sizeof word) {
        std::memcpy(&word, text.data() + at, sizeof word);
        continuations += (((word >> 7) & ~(word >> 6) & kOnes) * kOnes) >> 56;
    }
    for (; at < text.size(); ++at) continuations += is_continuation(text[at]);
    return text.size() - continuations;
}

std::size_t character_offset(std::string_view text, std::size_t count) {
    if (count >= text.size()) return text.size();
    std::size_t at = 0;
    for (; count > 0 && at < text.size(); --count) at += character_bytes(text[at]);
    return std::min(at, text.size());
}

std::string encode_utf8(char32_t code_point) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code_point), bytes.data());
    return {bytes.begin(), bytes.begin() + length};
}

}  // namespace sortie::engine
