// Functions on the bits of a bytea, and its SHA-256.

#include <bit>

#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/sha256.hpp"

namespace sortie::engine {
namespace {

Int count_set_bits(Text bytes) {
    Int count = 0;
    for (const char byte : bytes) count += std::popcount(static_cast<unsigned char>(byte));
    return count;
}

std::size_t byte_of_bit(Text bytes, Int bit) {
    if (bit < 0 || bit >= 8 * std::ssize(bytes))
        fail(sqlstate::kArraySubscriptError, "index {} out of valid range, 0..{}", bit,
             8 * std::ssize(bytes) - 1);
    return static_cast<std::size_t>(bit / 8);
}

void set_bit(TextBuffer& out, Text bytes, Int bit, Int value) {
    char& byte = (out = bytes)[byte_of_bit(bytes, bit)];
    if (value != 0 && value != 1) fail(sqlstate::kInvalidParameterValue, "new bit must be 0 or 1");
    byte = static_cast<char>((byte & ~(1 << bit % 8)) | value << bit % 8);
}

}  // namespace

std::span<const Overload> bit_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload("sha256", {kBytea}, kBytea,
                 [](TextBuffer& out, Text bytes) { out.append(sha256(bytes).data(), 32); }),
        overload<count_set_bits>("bit_count", {kBytea}, kBigint),
        overload("get_bit", {kBytea, kBigint}, kInteger,
                 [](Text bytes, Int bit) { return bytes[byte_of_bit(bytes, bit)] >> bit % 8 & 1; }),
        overload<set_bit>("set_bit", {kBytea, kBigint, kInteger}, kBytea),
    };
    return kTable;
}

}  // namespace sortie::engine
