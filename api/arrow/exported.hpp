#pragma once

// Schemas and arrays that own what they point to. Their memory goes to the host, so it is not the budget's.

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "api/arrow/abi.hpp"

namespace sortie::engine {

/// Bytes that grow at their end, and are not cleared.
class ArrowBuffer {
public:
    /// Returns the first of `count` more.
    template <class T>
    T* extend(std::size_t count) {
        if (size_ + count * sizeof(T) >= capacity_) reserve(2 * capacity_ + count * sizeof(T));
        return reinterpret_cast<T*>(bytes_.get() + std::exchange(size_, size_ + count * sizeof(T)));
    }
    void reserve(std::size_t bytes);

    std::byte* data() const { return bytes_.get(); }
    std::size_t size() const { return size_; }

private:
    struct Free {
        void operator()(std::byte* bytes) const { std::free(bytes); }
    };

    std::unique_ptr<std::byte, Free> bytes_;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

ArrowOwner<ArrowSchema> make_arrow_schema(std::string format, std::string name,
                                          std::vector<ArrowOwner<ArrowSchema>> children);
ArrowOwner<ArrowArray> make_arrow_array(std::size_t length, std::size_t nulls,
                                        std::vector<ArrowBuffer> buffers,
                                        std::vector<ArrowOwner<ArrowArray>> children);

}  // namespace sortie::engine
