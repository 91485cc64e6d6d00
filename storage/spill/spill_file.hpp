#pragma once

#include <atomic>
#include <limits>
#include <memory>
#include <string>

#include "storage/io/file.hpp"

namespace sortie::engine {

enum class IoMethod : std::uint8_t { kIoUring, kSync };

struct SpillSettings {
    std::string directory;
    /// temp_file_limit, in bytes.
    std::uint64_t limit = std::numeric_limits<std::uint64_t>::max();
    IoMethod method = IoMethod::kIoUring;
};

/// Where one statement spills. Costs nothing until it is used. Thread-safe.
class SpillSpace {
public:
    SpillSpace(FileSystem& files, SpillSettings settings) : files_(files), settings_(std::move(settings)) {}

    /// "io_uring", or "sync" if that was asked for or the kernel has refused a ring.
    std::string_view method_in_use() const {
        return settings_.method == IoMethod::kSync || ring_refused_ ? "sync" : "io_uring";
    }

private:
    friend class SpillFile;
    friend class IoQueue;

    FileSystem& files_;
    SpillSettings settings_;
    /// What counts against the limit now.
    std::atomic<std::uint64_t> bytes_ = 0;
    std::atomic<bool> has_asked_for_ring_ = false;
    std::atomic<bool> ring_refused_ = false;
};

/// An unnamed file, read and written through an IoQueue, which it must outlive. Thread-safe.
class SpillFile {
public:
    explicit SpillFile(SpillSpace& space);
    ~SpillFile();

    /// Claims the next `bytes` of the file, and returns their offset. Throws 53400 past the limit.
    std::uint64_t reserve(std::uint64_t bytes);
    /// Hands back a range that will not be read again. It takes a system call, so use large ranges.
    void release(std::uint64_t offset, std::uint64_t bytes) noexcept;

private:
    friend class IoQueue;

    SpillSpace& space_;
    std::unique_ptr<File> file_;
    std::atomic<std::uint64_t> end_ = 0;
    std::atomic<std::uint64_t> released_ = 0;
};

}  // namespace sortie::engine
