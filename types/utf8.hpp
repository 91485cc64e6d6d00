#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sortie::engine {

/// How many leading bytes are valid UTF-8. As in PostgreSQL, a zero byte is not valid.
std::size_t valid_utf8_prefix(std::string_view bytes);
/// Throws 22021, naming the first bad byte.
void require_utf8(std::string_view bytes);

// These take valid text.

std::size_t count_characters(std::string_view text);
/// The bytes that the first `count` characters take; all of them if there are fewer.
std::size_t character_offset(std::string_view text, std::size_t count);

inline bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }
inline std::size_t character_bytes(char lead) {
    const auto byte = static_cast<unsigned char>(lead);
    return byte < 0xC0 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
}

std::string encode_utf8(char32_t code_point);

}  // namespace sortie::engine
