#include "types/sha256.hpp"

#include <endian.h>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

namespace sortie::engine {
namespace {

constexpr std::size_t kSha256BlockBytes = 64;
using Sha256State = std::array<std::uint32_t, 8>;

/// The first 32 bits of the fraction of a root of each of the first primes.
template <std::size_t Count>
std::array<std::uint32_t, Count> roots_of_primes(double (*root)(double)) {
    std::array<std::uint32_t, Count> fractions{};
    for (unsigned number = 2, found = 0; found < Count; ++number) {
        unsigned factor = 2;
        while (number % factor != 0) ++factor;
        if (factor == number)
            fractions[found++] = static_cast<std::uint32_t>(std::ldexp(std::fmod(root(number), 1), 32));
    }
    return fractions;
}

void sha256_block(Sha256State& state, const char* block) {
    using std::rotr;
    static const auto kCubeRoots = roots_of_primes<64>(std::cbrt);
    std::array<std::uint32_t, 64> words;
    std::memcpy(words.data(), block, kSha256BlockBytes);
    auto [a, b, c, d, e, f, g, h] = state;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (i < 16) {
            words[i] = be32toh(words[i]);
        } else {
            const std::uint32_t far = words[i - 15], near = words[i - 2];
            words[i] = words[i - 16] + (rotr(far, 7) ^ rotr(far, 18) ^ far >> 3) + words[i - 7] +
                       (rotr(near, 17) ^ rotr(near, 19) ^ near >> 10);
        }
        const std::uint32_t first =
            h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + kCubeRoots[i] + words[i];
        const std::uint32_t second = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = std::exchange(g, std::exchange(f, std::exchange(e, d + first)));
        d = std::exchange(c, std::exchange(b, std::exchange(a, first + second)));
    }
    for (std::size_t i = 0; const std::uint32_t part : {a, b, c, d, e, f, g, h}) state[i++] += part;
}

}  // namespace

std::array<char, 32> sha256(std::string_view bytes) {
    static const Sha256State kSquareRoots = roots_of_primes<8>(std::sqrt);
    Sha256State state = kSquareRoots;
    const std::uint64_t bits = htobe64(bytes.size() * 8);
    for (; bytes.size() >= kSha256BlockBytes; bytes.remove_prefix(kSha256BlockBytes))
        sha256_block(state, bytes.data());

    std::array<char, 2 * kSha256BlockBytes> tail{};
    tail[bytes.copy(tail.data(), bytes.size())] = '\x80';
    const std::size_t size = bytes.size() + sizeof bits < kSha256BlockBytes ? kSha256BlockBytes : tail.size();
    std::memcpy(tail.data() + size - sizeof bits, &bits, sizeof bits);
    for (std::size_t at = 0; at < size; at += kSha256BlockBytes) sha256_block(state, tail.data() + at);

    for (std::uint32_t& part : state) part = htobe32(part);
    return std::bit_cast<std::array<char, 32>>(state);
}

}  // namespace sortie::engine
