#include "storage/io/system_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "storage/io/signals.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostPieces = 64;

}  // namespace

SystemFile::SystemFile(FileDescriptor descriptor, const std::string& path, bool is_temporary)
    : descriptor_(std::move(descriptor)), path_(path), is_temporary_(is_temporary) {
    if (!descriptor_)
        fail_io(descriptor_.error(), is_temporary ? "create a temporary file in" : "open file", path);
    check(fstat(descriptor_.number(), &at_opening_), "examine file");
}

SystemFile::~SystemFile() {
    // Closing is not enough: a forked child shares the lock for as long as it has the descriptor.
    if (is_locked_ && !is_inherited()) flock(descriptor(), LOCK_UN);
}

void SystemFile::check(ssize_t result, std::string_view action) const {
    if (result < 0) fail_io(errno, action, path_);
}

/// A standard stream may have been made non-blocking by whoever shares it.
template <class Call>
ssize_t SystemFile::when_ready(short event, Call call) const {
    for (pollfd wanted{descriptor(), event, 0};; poll(&wanted, 1, -1)) {
        const ssize_t moved = uninterrupted(call);
        if (moved >= 0 || errno != EAGAIN) return moved;
    }
}

std::size_t SystemFile::read_some(std::uint64_t offset, std::span<std::byte> buffer) {
    const ssize_t moved = when_ready(POLLIN, [&] {
        return offset == kNext
                   ? ::read(descriptor(), buffer.data(), buffer.size())
                   : pread(descriptor(), buffer.data(), buffer.size(), static_cast<off_t>(offset));
    });
    check(moved, is_temporary_ ? "read a temporary file in" : "read file");
    return static_cast<std::size_t>(moved);
}

std::size_t SystemFile::write_some(std::uint64_t offset, std::span<const ConstBytes> pieces) {
    require_own_process();
    std::array<iovec, kMostPieces> list{};
    int count = 0;
    ssize_t total = 0;
    for (const ConstBytes piece : pieces.first(std::min(pieces.size(), kMostPieces))) {
        list[static_cast<std::size_t>(count++)] = {const_cast<std::byte*>(piece.data()), piece.size()};
        total += std::ssize(piece);
    }
    const ssize_t moved = when_ready(POLLOUT, [&] {
        WriteSignalGuard guard;
        const ssize_t result = offset == kNext
                                   ? writev(descriptor(), list.data(), count)
                                   : pwritev(descriptor(), list.data(), count, static_cast<off_t>(offset));
        if (result == total) guard.dismiss();
        return result;
    });
    check(moved, is_temporary_ ? "write to a temporary file in" : "write to file");
    return static_cast<std::size_t>(moved);
}

void SystemFile::sync() {
    check(uninterrupted([&] { return fdatasync(descriptor()); }), "sync file");
}

// Without the flags that wait, it leaves any error for the next fdatasync to report.
void SystemFile::start_sync(std::uint64_t offset, std::uint64_t size) noexcept {
    sync_file_range(descriptor(), static_cast<off_t>(offset), static_cast<off_t>(size),
                    SYNC_FILE_RANGE_WRITE);
}

std::uint64_t SystemFile::size() {
    struct stat status {};
    check(fstat(descriptor(), &status), "examine file");
    return S_ISREG(status.st_mode) ? static_cast<std::uint64_t>(status.st_size) : 0;
}

void SystemFile::resize(std::uint64_t size) {
    require_own_process();
    const WriteSignalGuard guard;
    check(uninterrupted([&] { return ftruncate(descriptor(), static_cast<off_t>(size)); }), "resize file");
}

bool SystemFile::is_quicker_plainly(bool is_write, std::size_t bytes) const noexcept {
    // Waking the ring's thread takes longer than a small copy, and for a write the kernel wakes one more.
    return bytes < std::size_t{is_write ? 256U : 128U} << 10;
}

std::size_t SystemFile::read_cached(std::uint64_t offset, std::span<std::byte> buffer) noexcept {
    const iovec target{buffer.data(), buffer.size()};
    return static_cast<std::size_t>(
        std::max<ssize_t>(preadv2(descriptor(), &target, 1, static_cast<off_t>(offset), RWF_NOWAIT), 0));
}

bool SystemFile::punch_hole(std::uint64_t offset, std::uint64_t size) noexcept {
    return !is_inherited() && fallocate(descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                                        static_cast<off_t>(offset), static_cast<off_t>(size)) == 0;
}

// Not an fcntl lock, which closing any other descriptor of the file would drop.
bool SystemFile::try_lock(bool exclusive) {
    const int result = flock(descriptor(), (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB);
    if (result < 0 && errno != EWOULDBLOCK) fail_io(errno, "lock file", path_);
    if (result == 0) lseek(descriptor(), lock_mark(), SEEK_SET);
    return is_locked_ = result == 0;
}

/// A locked file is read and written by offset, so its position is free to say which process opened it.
off_t SystemFile::lock_mark() const { return static_cast<off_t>(generation()); }

void SystemFile::close_inherited() noexcept {
    // A child may have closed every descriptor, and given the number to another file, or to this one anew.
    struct stat status {};
    if (is_locked_.exchange(false) && fstat(descriptor(), &status) == 0 && is_same_file(status) &&
        lseek(descriptor(), 0, SEEK_CUR) == lock_mark()) {
        descriptor_ = {};
    }
}

bool SystemFile::is_reached_by(const std::string& path) const {
    struct stat status {};
    return stat(path.c_str(), &status) == 0 && is_same_file(status);
}

bool SystemFile::is_same_file(const struct stat& other) const {
    return other.st_dev == at_opening_.st_dev && other.st_ino == at_opening_.st_ino;
}

void sync_directory_of(const std::string& path) {
    std::error_code error;
    const std::string name = std::filesystem::canonical(path, error).parent_path();
    if (error) fail_io(error.value(), "find the directory of", path);
    const FileDescriptor directory = FileDescriptor::open(name, O_RDONLY | O_DIRECTORY);
    if (!directory) fail_io(directory.error(), "sync directory", name);
    // Some file systems have nothing to sync, and say so.
    if (fsync(directory.number()) < 0 && errno != EINVAL) fail_io(errno, "sync directory", name);
}

}  // namespace sortie::engine
