#pragma once

#include <exception>
#include <mutex>

#include "formats/text/chunker.hpp"

namespace sortie::engine {

/// Hands out the chunks of one input as numbered morsels. Thread-safe.
class SharedChunks {
public:
    struct Taken {
        std::size_t number = 0;
        std::exception_ptr failure = nullptr;

        /// Throws if reading the chunk failed, so that the error has the chunk's place among the others.
        void check() const {
            if (failure) std::rethrow_exception(failure);
        }
    };

    explicit SharedChunks(Chunker chunker) : chunker_(std::move(chunker)) {}

    /// Fills `chunk`. Nothing at the end, which also follows a failure.
    std::optional<Taken> take(Chunk& chunk) {
        const std::lock_guard lock(mutex_);
        if (has_failed_) return {};
        try {
            return chunker_.next(chunk) ? std::optional(Taken{taken_++}) : std::nullopt;
        } catch (...) {
            has_failed_ = true;
            return Taken{taken_++, std::current_exception()};
        }
    }

private:
    std::mutex mutex_;
    Chunker chunker_;
    std::size_t taken_ = 0;
    bool has_failed_ = false;
};

}  // namespace sortie::engine
