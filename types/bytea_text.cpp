#include "types/bytea_text.hpp"

#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

int hex_digit_at(std::string_view text, std::size_t at) {
    if (at == text.size())
        fail(sqlstate::kInvalidParameterValue, "invalid hexadecimal data: odd number of digits");
    const int value = hex_value(text[at]);
    if (value < 0) {
        fail(sqlstate::kInvalidParameterValue, "invalid hexadecimal digit: \"{}\"",
             text.substr(at, character_bytes(text[at])));
    }
    return value;
}

}  // namespace

void encode_hex(std::pmr::string& out, std::string_view bytes) {
    for (const char byte : bytes) {
        out += kHexDigits[static_cast<unsigned char>(byte) >> 4];
        out += kHexDigits[byte & 15];
    }
}

void decode_hex(std::pmr::string& out, std::string_view text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (is_space(text[at])) continue;
        const int high = hex_digit_at(text, at++);
        out += static_cast<char>(high << 4 | hex_digit_at(text, at));
    }
}

void encode_escape(std::pmr::string& out, std::string_view bytes) {
    for (const char byte : bytes) {
        if (static_cast<signed char>(byte) <= 0) {
            out += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
        } else {
            out.append(byte == '\\' ? 2 : 1, byte);
        }
    }
}

void decode_escape(std::pmr::string& out, std::string_view text) {
    const auto octal = [&](std::size_t at, char most) {
        return at < text.size() && text[at] >= '0' && text[at] <= most;
    };
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '\\') {
            out += text[at];
        } else if (text.substr(at + 1).starts_with('\\')) {
            out += text[++at];
        } else if (octal(at + 1, '3') && octal(at + 2, '7') && octal(at + 3, '7')) {
            out += static_cast<char>((text[at + 1] - '0') << 6 | (text[at + 2] - '0') << 3 |
                                     (text[at + 3] - '0'));
            at += 3;
        } else {
            fail(sqlstate::kInvalidTextRepresentation, "invalid input syntax for type bytea");
        }
    }
}

void encode_base64(std::pmr::string& out, std::string_view bytes) {
    constexpr std::size_t kBytesPerLine = 57;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::string_view group = bytes.substr(at, 3);
        unsigned bits = 0;
        for (std::size_t i = 0; i < 3; ++i)
            bits = bits << 8 | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
        for (std::size_t i = 0; i < 4; ++i)
            out += i <= group.size() ? kBase64Digits[bits >> (18 - 6 * i) & 63] : '=';
        if ((at + group.size()) % kBytesPerLine == 0) out += '\n';
    }
}

void decode_base64(std::pmr::string& out, std::string_view text) {
    std::size_t bits = 0;
    std::size_t digits = 0;
    for (const char c : text) {
        if (is_space(c)) continue;
        const std::size_t place = digits++ % 4;
        if (c == '=' && place >= 2) continue;
        const std::size_t value = kBase64Digits.find(c);
        if (value == std::string_view::npos)
            fail(sqlstate::kInvalidParameterValue, "invalid symbol found while decoding base64 sequence");
        bits = bits << 6 | value;
        if (place > 0) out += static_cast<char>(bits >> (6 - 2 * place));
    }
    if (digits % 4 != 0) fail(sqlstate::kInvalidParameterValue, "invalid base64 end sequence");
}

}  // namespace sortie::engine
