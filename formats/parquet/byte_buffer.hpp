// What the writing side appends to.
#pragma once

#include <string_view>

#include "memory/array.hpp"

namespace sortie::engine::parquet {

class ByteBuffer : public Array<char> {
public:
    using Array::Array;

    std::string_view view() const { return {data(), size()}; }

    /// Returns the new bytes, which are unset.
    char* extend(std::size_t count) {
        resize(size() + count);
        return end() - count;
    }

    void keep_last(std::size_t count) {
        if (count > 0) std::memmove(data(), end() - count, count);
        resize(count);
    }

    template <class T>
    void append_fixed(T value) {
        std::memcpy(extend(sizeof value), &value, sizeof value);
    }

    void append_varint(std::uint64_t value) {
        for (; value >= 0x80; value >>= 7) push_back(static_cast<char>(value | 0x80));
        push_back(static_cast<char>(value));
    }

    /// Puts the count of the bytes that `write` appends before them.
    void append_counted(const auto& write) {
        append_fixed(std::uint32_t{0});
        const std::size_t start = size();
        write();
        const auto count = static_cast<std::uint32_t>(size() - start);
        std::memcpy(data() + start - sizeof count, &count, sizeof count);
    }
};

}  // namespace sortie::engine::parquet
