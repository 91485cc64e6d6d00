#pragma once

#include <sys/stat.h>

#include "storage/io/file.hpp"
#include "storage/io/file_descriptor.hpp"
#include "storage/io/process_bound.hpp"

namespace sortie::engine {

/// An open file, pipe or device of the operating system's. A forked child cannot change it.
class SystemFile : public File, protected ProcessBound {
public:
    /// Throws the descriptor's error if it is empty. `path` is for messages: a temporary file gives its
    /// directory.
    SystemFile(FileDescriptor descriptor, const std::string& path, bool is_temporary = false);
    ~SystemFile() override;

    std::size_t read_some(std::uint64_t offset, std::span<std::byte> buffer) override;
    std::size_t write_some(std::uint64_t offset, std::span<const ConstBytes> pieces) override;
    void sync() override;
    void start_sync(std::uint64_t offset, std::uint64_t size) noexcept override;
    std::uint64_t size() override;
    void resize(std::uint64_t size) override;
    bool punch_hole(std::uint64_t offset, std::uint64_t size) noexcept override;
    bool is_quicker_plainly(bool is_write, std::size_t bytes) const noexcept override;
    std::size_t read_cached(std::uint64_t offset, std::span<std::byte> buffer) noexcept override;
    bool try_lock(bool exclusive) override;
    void publish() override {}
    int descriptor() const override { return descriptor_.number(); }
    bool is_reached_by(const std::string& path) const override;
    void close_inherited() noexcept override;

protected:
    /// Throws errno's error if `result` is negative.
    void check(ssize_t result, std::string_view action) const;

private:
    template <class Call>
    ssize_t when_ready(short event, Call call) const;
    bool is_same_file(const struct stat& other) const;
    off_t lock_mark() const;

    FileDescriptor descriptor_;
    std::string path_;
    bool is_temporary_;
    std::atomic<bool> is_locked_ = false;
    struct stat at_opening_ {};
};

/// Makes the name of a file durable, as File::sync does its content.
void sync_directory_of(const std::string& path);

}  // namespace sortie::engine
