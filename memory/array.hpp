#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include "memory/context.hpp"

namespace sortie::engine {

/// A growable array of plain values in one block. Unlike a pmr vector it leaves new elements
/// uninitialized, so untouched pages cost nothing, and it cannot be copied out of the budget.
template <class T>
class Array {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    explicit Array(Context& context, std::size_t size = 0) : context_(&context) { resize(size); }
    Array(Array&& other) noexcept
        : context_(other.context_),
          block_(std::exchange(other.block_, {})),
          size_(std::exchange(other.size_, 0)) {}
    Array& operator=(Array&& other) noexcept {
        std::swap(context_, other.context_);
        std::swap(block_, other.block_);
        std::swap(size_, other.size_);
        return *this;
    }
    ~Array() { context_->release_block(block_); }

    T* data() const { return reinterpret_cast<T*>(block_.data); }
    T* begin() const { return data(); }
    T* end() const { return data() + size_; }
    T& operator[](std::size_t i) const { return data()[i]; }
    T& back() const { return data()[size_ - 1]; }
    std::span<T> span() const { return {data(), size_}; }
    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    std::size_t capacity() const { return block_.size / sizeof(T); }
    std::size_t bytes() const { return block_.size; }
    Context& context() const { return *context_; }

    void reserve(std::size_t count) {
        if (count > capacity()) move_to_block_of(count);
    }
    void resize(std::size_t count) {
        if (count > capacity()) move_to_block_of(std::max(count, 2 * capacity()));
        size_ = count;
    }
    void assign(std::size_t count, T value) {
        clear();
        resize(count);
        std::fill(begin(), end(), value);
    }
    void push_back(T value) {
        resize(size_ + 1);
        back() = value;
    }
    void append(std::span<const T> values) {
        resize(size_ + values.size());
        std::copy(values.begin(), values.end(), end() - values.size());
    }
    void clear() { size_ = 0; }

    /// Gives back the unused capacity; all of it if the array is empty.
    void shrink_to_fit() {
        if (size_ == 0) {
            context_->release_block(std::exchange(block_, {}));
        } else if (size_ * sizeof(T) >= BlockCache::kSmallestCached) {
            block_ = context_->trim_block(block_, size_ * sizeof(T));
        } else if (size_ < capacity()) {
            move_to_block_of(size_);
        }
    }
    void release() {
        clear();
        shrink_to_fit();
    }

private:
    void move_to_block_of(std::size_t count) {
        const Block block = context_->acquire_block(count * sizeof(T));
        if (size_ > 0) std::memcpy(block.data, block_.data, size_ * sizeof(T));
        context_->release_block(std::exchange(block_, block));
    }

    Context* context_;
    Block block_;
    std::size_t size_ = 0;
};

}  // namespace sortie::engine
