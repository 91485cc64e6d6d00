#pragma once

#include <cstring>
#include <exception>
#include <utility>

#include "memory/context.hpp"

namespace sortie::engine {

/// Lets zlib and zstd allocate from a context. The hooks take this object as their opaque pointer.
class CodecMemory {
public:
    explicit CodecMemory(Context& context) : context_(context) {}
    CodecMemory(const CodecMemory&) = delete;

    static void* allocate(void* self, std::size_t bytes) noexcept {
        auto& memory = *static_cast<CodecMemory*>(self);
        try {
            const Block block = memory.context_.acquire_block(kHeaderBytes + bytes);
            std::memcpy(block.data, &block, sizeof block);
            return block.data + kHeaderBytes;
        } catch (...) {
            memory.failure_ = std::current_exception();  // it may not pass through C
            return nullptr;
        }
    }
    static void* allocate_items(void* self, unsigned count, unsigned bytes) noexcept {
        return allocate(self, std::size_t{count} * bytes);
    }
    static void release(void* self, void* chunk) noexcept {
        if (chunk == nullptr) return;
        Block block;
        std::memcpy(&block, static_cast<std::byte*>(chunk) - kHeaderBytes, sizeof block);
        static_cast<CodecMemory*>(self)->context_.release_block(block);
    }

    /// After a call of the codec: throws whatever made an allocation fail.
    void check() {
        if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    }

private:
    static constexpr std::size_t kHeaderBytes = 32;  // holds the block, and keeps the chunk aligned
    static_assert(sizeof(Block) <= kHeaderBytes);

    Context& context_;
    std::exception_ptr failure_;
};

}  // namespace sortie::engine
