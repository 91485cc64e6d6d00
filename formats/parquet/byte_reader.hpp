// Nothing in a file is trusted, so all that parses one takes its bytes from here.
#pragma once

#include <cstring>
#include <string_view>

#include "types/failure.hpp"

namespace sortie::engine::parquet {

/// Throws 22P04. The file's name is added further up.
[[noreturn]] inline void fail_damaged(std::string_view what) {
    fail(sqlstate::kBadCopyFileFormat, "{}", what);
}

inline void require_intact(bool holds, std::string_view otherwise) {
    if (!holds) [[unlikely]]
        fail_damaged(otherwise);
}

template <class T>
T load_at(const char* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

inline std::uint64_t zigzag(std::int64_t value) {
    return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
}

class ByteReader {
public:
    explicit ByteReader(std::string_view bytes = {}) : rest_(bytes) {}

    std::string_view rest() const { return rest_; }

    std::string_view take(std::uint64_t count) {
        require_intact(count <= rest_.size(), "the data ends too early");
        const std::string_view taken(rest_.data(), count);
        rest_.remove_prefix(count);
        return taken;
    }

    template <class T>
    T fixed() {
        return load_at<T>(take(sizeof(T)).data());
    }

    /// Bytes that follow their count.
    std::string_view take_counted() { return take(fixed<std::uint32_t>()); }

    std::uint64_t varint() {
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 64; shift += 7) {
            const std::uint64_t byte = fixed<std::uint8_t>();
            value |= (byte & 0x7F) << shift;
            if (byte < 0x80) return value;
        }
        fail_damaged("a number is too long");
    }

    std::int64_t signed_varint() {
        const std::uint64_t bits = varint();
        return static_cast<std::int64_t>(bits >> 1 ^ (0 - (bits & 1)));
    }

private:
    std::string_view rest_;
};

}  // namespace sortie::engine::parquet
