#pragma once

// The ways of writing bytes as text.

#include <memory_resource>
#include <string>
#include <string_view>

namespace sortie::engine {

void encode_hex(std::pmr::string& out, std::string_view bytes);
void decode_hex(std::pmr::string& out, std::string_view text);
/// Backslashes are doubled, and other awkward bytes written in octal.
void encode_escape(std::pmr::string& out, std::string_view bytes);
void decode_escape(std::pmr::string& out, std::string_view text);
void encode_base64(std::pmr::string& out, std::string_view bytes);
void decode_base64(std::pmr::string& out, std::string_view text);

}  // namespace sortie::engine
