#include "types/md5.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "types/ascii.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMd5BlockBytes = 64;
using Md5State = std::array<std::uint32_t, 4>;

void md5_block(Md5State& state, const char* block) {
    static const auto kSines = [] {
        std::array<std::uint32_t, 64> sines{};
        for (unsigned i = 0; i < sines.size(); ++i) {
            sines[i] = static_cast<std::uint32_t>(std::ldexp(std::fabs(std::sin(i + 1.0)), 32));
        }
        return sines;
    }();
    static constexpr int kShifts[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};

    std::array<std::uint32_t, 16> words;
    std::memcpy(words.data(), block, kMd5BlockBytes);
    auto [a, b, c, d] = state;
#pragma GCC unroll 64
    for (unsigned i = 0; i < 64; ++i) {
        const unsigned round = i / 16;
        const std::uint32_t mixed = round == 0   ? ((b & c) | (~b & d)) + words[i]
                                    : round == 1 ? ((d & b) | (~d & c)) + words[(5 * i + 1) % 16]
                                    : round == 2 ? (b ^ c ^ d) + words[(3 * i + 5) % 16]
                                                 : (c ^ (b | ~d)) + words[7 * i % 16];
        const std::uint32_t next = b + std::rotl(a + mixed + kSines[i], kShifts[round][i % 4]);
        a = d;
        d = c;
        c = b;
        b = next;
    }
    state = {state[0] + a, state[1] + b, state[2] + c, state[3] + d};
}

}  // namespace

std::array<char, 32> md5(std::string_view bytes) {
    Md5State state{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    const std::uint64_t bits = bytes.size() * 8;
    for (; bytes.size() >= kMd5BlockBytes; bytes.remove_prefix(kMd5BlockBytes))
        md5_block(state, bytes.data());

    std::array<char, 2 * kMd5BlockBytes> tail{};
    tail[bytes.copy(tail.data(), bytes.size())] = '\x80';
    const std::size_t size = bytes.size() + sizeof bits < kMd5BlockBytes ? kMd5BlockBytes : tail.size();
    std::memcpy(tail.data() + size - sizeof bits, &bits, sizeof bits);
    for (std::size_t at = 0; at < size; at += kMd5BlockBytes) md5_block(state, tail.data() + at);

    std::array<char, 32> hex;
    for (std::size_t i = 0; i < hex.size(); ++i)
        hex[i] = kHexDigits[(state[i / 8] >> ((i % 8 ^ 1) * 4)) & 15];
    return hex;
}

}  // namespace sortie::engine
