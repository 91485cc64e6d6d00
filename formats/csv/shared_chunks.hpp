#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "formats/csv/csv_chunker.hpp"

namespace sortie::engine {

/// Hands out the chunks of one input as numbered morsels. Thread-safe.
class SharedChunks {
public:
    struct Taken {
        std::size_t number = 0;
        std::uint64_t line = 0;
        std::exception_ptr failure = nullptr;

        /// Throws if reading the chunk failed, so that the error has the chunk's place among the others.
        std::uint64_t first_line() const {
            if (failure) std::rethrow_exception(failure);
            return line;
        }
    };

    SharedChunks(ByteSource source, CsvDialect dialect, Context& context, std::size_t chunk_bytes)
        : chunker_(std::move(source), dialect, context, chunk_bytes) {}

    /// Fills `chunk`. Nothing at the end, which also follows a failure.
    std::optional<Taken> take(Array<char>& chunk) {
        const std::lock_guard lock(mutex_);
        if (has_failed_) return {};
        try {
            const std::optional<std::uint64_t> line = chunker_.next(chunk);
            bytes_read_ = chunker_.bytes_read();
            return line ? std::optional(Taken{taken_++, *line}) : std::nullopt;
        } catch (...) {
            has_failed_ = true;
            return Taken{taken_++, 0, std::current_exception()};
        }
    }

    std::uint64_t bytes_read() const { return bytes_read_; }

private:
    std::mutex mutex_;
    CsvChunker chunker_;
    std::size_t taken_ = 0;
    bool has_failed_ = false;
    std::atomic<std::uint64_t> bytes_read_ = 0;
};

}  // namespace sortie::engine
