#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <random>

#include "storage/io/file.hpp"
#include "storage/io/ring.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostPieces = 64;
constexpr mode_t kSharedMode = 0666;  // the umask narrows it
constexpr mode_t kPrivateMode = 0600;

template <class Call>
auto uninterrupted(Call call) {
    auto result = call();
    while (result < 0 && errno == EINTR) result = call();
    return result;
}

int open_descriptor(const std::string& path, int flags, mode_t mode = kSharedMode) {
    return uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC, mode); });
}

std::string directory_of(const std::string& path) {
    const std::string directory = std::filesystem::path(path).parent_path();
    return directory.empty() ? "." : directory;
}

std::string unused_name_in(const std::string& directory) {
    std::random_device random;
    return fmt::format("{}/.sortie-{:08x}{:08x}", directory, random(), random());
}

class SystemFile final : public File {
public:
    SystemFile(std::string path, OpenMode mode) : path_(std::move(path)) {
        switch (mode) {
            case OpenMode::kRead: descriptor_ = open_descriptor(path_, O_RDONLY); break;
            case OpenMode::kUpdate: open_for_update(); break;
            case OpenMode::kReplace: open_replacement(); break;
            case OpenMode::kTemporary: open_temporary(); break;
        }
        check(descriptor_, mode == OpenMode::kTemporary ? "create a temporary file in" : "open file");
        is_temporary_ = mode == OpenMode::kTemporary;
    }
    ~SystemFile() override {
        if (!draft_name_.empty()) unlink(draft_name_.c_str());
        close(descriptor_);
    }

    std::size_t read_some(std::uint64_t offset, std::span<std::byte> buffer) override {
        const ssize_t moved = uninterrupted([&] {
            return offset == kNext
                       ? ::read(descriptor_, buffer.data(), buffer.size())
                       : pread(descriptor_, buffer.data(), buffer.size(), static_cast<off_t>(offset));
        });
        check(moved, is_temporary_ ? "read a temporary file in" : "read file");
        return static_cast<std::size_t>(moved);
    }

    std::size_t write_some(std::uint64_t offset, std::span<const ConstBytes> pieces) override {
        std::array<iovec, kMostPieces> list{};
        int count = 0;
        for (const ConstBytes piece : pieces.first(std::min(pieces.size(), kMostPieces))) {
            list[static_cast<std::size_t>(count++)] = {const_cast<std::byte*>(piece.data()), piece.size()};
        }
        const ssize_t moved = uninterrupted([&] {
            return offset == kNext ? writev(descriptor_, list.data(), count)
                                   : pwritev(descriptor_, list.data(), count, static_cast<off_t>(offset));
        });
        check(moved, is_temporary_ ? "write to a temporary file in" : "write to file");
        return static_cast<std::size_t>(moved);
    }

    void sync() override {
        check(uninterrupted([&] { return fdatasync(descriptor_); }), "sync file");
        if (name_is_new_) sync_directory();
        was_synced_ = true;
    }

    std::uint64_t size() override {
        struct stat status {};
        check(fstat(descriptor_, &status), "examine file");
        return S_ISREG(status.st_mode) ? static_cast<std::uint64_t>(status.st_size) : 0;
    }

    void resize(std::uint64_t size) override {
        check(uninterrupted([&] { return ftruncate(descriptor_, static_cast<off_t>(size)); }), "resize file");
    }

    bool punch_hole(std::uint64_t offset, std::uint64_t size) noexcept override {
        return fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
                         static_cast<off_t>(size)) == 0;
    }

    // Not an fcntl lock, which closing any other descriptor of the file would drop.
    bool try_lock(bool exclusive) override {
        const int result = flock(descriptor_, (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB);
        if (result < 0 && errno != EWOULDBLOCK) fail_io(errno, "lock file", path_);
        return result == 0;
    }

    void publish() override {
        if (draft_name_.empty()) return;
        check(rename(draft_name_.c_str(), path_.c_str()), "replace file");
        draft_name_.clear();
        if (was_synced_) sync_directory();
    }

    int descriptor() const override { return descriptor_; }

private:
    void check(ssize_t result, std::string_view action) const {
        if (result < 0) fail_io(errno, action, path_);
    }

    void open_for_update() {
        descriptor_ = open_descriptor(path_, O_RDWR | O_CREAT);
        struct stat status {};
        name_is_new_ = descriptor_ >= 0 && fstat(descriptor_, &status) == 0 && status.st_size == 0;
    }

    void open_replacement() {
        struct stat old {};
        const bool exists = stat(path_.c_str(), &old) == 0;
        // A pipe or a device is written, not replaced; so is a file that the process already has open.
        if (exists &&
            (!S_ISREG(old.st_mode) || path_.starts_with("/dev/std") || path_.starts_with("/dev/fd/"))) {
            descriptor_ = open_descriptor(path_, O_WRONLY | O_APPEND);
            return;
        }
        if (exists) {
            check(access(path_.c_str(), W_OK), "open file");
            path_ = std::filesystem::canonical(path_);  // keep a symbolic link, and replace its target
        }
        draft_name_ = unused_name_in(directory_of(path_));
        descriptor_ =
            open_descriptor(draft_name_, O_RDWR | O_CREAT | O_EXCL, exists ? kPrivateMode : kSharedMode);
        if (exists && descriptor_ >= 0) fchmod(descriptor_, old.st_mode & ACCESSPERMS);
    }

    void open_temporary() {
        descriptor_ = open_descriptor(path_, O_RDWR | O_TMPFILE | O_EXCL, kPrivateMode);
        if (descriptor_ >= 0 || errno != EOPNOTSUPP) return;
        const std::string name = unused_name_in(path_);
        descriptor_ = open_descriptor(name, O_RDWR | O_CREAT | O_EXCL, kPrivateMode);
        if (descriptor_ >= 0) unlink(name.c_str());
    }

    void sync_directory() {
        const SystemFile directory(directory_of(path_), OpenMode::kRead);
        // Some file systems have nothing to sync, and say so.
        if (fsync(directory.descriptor_) < 0 && errno != EINVAL)
            fail_io(errno, "sync directory", directory.path_);
        name_is_new_ = false;
    }

    std::string path_;
    std::string draft_name_;
    int descriptor_ = -1;
    bool is_temporary_ = false;
    bool name_is_new_ = false;
    bool was_synced_ = false;
};

class SystemFiles final : public FileSystem {
public:
    std::unique_ptr<File> open(const std::string& path, OpenMode mode) override {
        return std::make_unique<SystemFile>(path, mode);
    }
    std::unique_ptr<Ring> open_ring(unsigned entries) override { return open_kernel_ring(entries); }
};

}  // namespace

FileSystem& system_files() {
    // Never destroyed, because a host's static Database may close after our statics have.
    static union Holder {
        Holder() : files() {}
        ~Holder() {}
        SystemFiles files;
    } holder;
    return holder.files;
}

}  // namespace sortie::engine
