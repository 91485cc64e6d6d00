#include "storage/io/replacement_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "memory/budget.hpp"
#include "storage/io/signals.hpp"

namespace sortie::engine {
namespace {

/// Where a write to `path` would land, even through a link to nothing, and after a chdir.
std::filesystem::path final_target(const std::string& path) {
    constexpr int kMostLinks = 40;  // as the kernel allows
    std::error_code error;
    std::filesystem::path target = std::filesystem::absolute(path, error);
    for (int links = 0; links < kMostLinks; ++links) {
        const std::filesystem::path next = std::filesystem::read_symlink(target, error);
        if (error) return target;
        target = target.parent_path() / next;
    }
    fail_io(ELOOP, "open file", path);
}

class ReplacementFile final : public SystemFile {
public:
    ReplacementFile(const std::string& path, std::string target, std::string draft, bool has_target)
        : SystemFile(
              FileDescriptor::open(draft, O_RDWR | O_CREAT | O_EXCL, has_target ? kPrivateMode : kSharedMode),
              path),
          target_(std::move(target)),
          draft_(std::move(draft)),
          has_target_(has_target) {}
    ~ReplacementFile() override {
        if (!draft_.empty() && !is_inherited()) unlink(draft_.c_str());
    }

    // ext4 and Btrfs start to write a file out when it is renamed over another. Doing so along the way
    // overlaps that with the work of the statement's other threads.
    std::size_t write_some(std::uint64_t offset, std::span<const ConstBytes> pieces) override {
        constexpr std::uint64_t kStretchBytes = 8 * kMiB;  // a whole number of any file system's blocks
        const std::size_t written = SystemFile::write_some(offset, pieces);
        if (!has_target_ || offset != kNext) return written;
        for (appended_ += written; appended_ - started_ >= kStretchBytes; started_ += kStretchBytes)
            start_sync(started_, kStretchBytes);
        return written;
    }

    void sync() override {
        SystemFile::sync();
        was_synced_ = true;
    }

    void publish() override {
        require_own_process();
        struct stat old {};
        if (stat(target_.c_str(), &old) == 0 && !can_pass_for(old)) return copy_over_target();
        const int renamed = rename(draft_.c_str(), target_.c_str());
        if (renamed < 0 && errno == EBUSY) return copy_over_target();  // it is mounted into a container
        check(renamed, "replace file");
        draft_.clear();
        if (was_synced_) sync_directory_of(target_);
    }

private:
    bool can_pass_for(const struct stat& old) const {
        return old.st_nlink == 1 && fchown(descriptor(), old.st_uid, old.st_gid) == 0 &&
               fchmod(descriptor(), old.st_mode & ACCESSPERMS) == 0;
    }

    void copy_over_target() {
        const auto length = static_cast<off_t>(size());
        SystemFile target(FileDescriptor::open(target_, O_WRONLY), target_);
        const WriteSignalGuard guard;
        // A full disk must show before the first old byte is lost.
        if (length > 0 && fallocate(target.descriptor(), FALLOC_FL_KEEP_SIZE, 0, length) < 0 &&
            errno != EOPNOTSUPP) {
            check(-1, "replace file");
        }
        off_t copied = 0;
        for (ssize_t moved = 1; moved > 0 && copied < length; check(moved, "replace file")) {
            moved = uninterrupted([&] {
                return sendfile(target.descriptor(), descriptor(), &copied,
                                static_cast<std::size_t>(length - copied));
            });
        }
        target.resize(static_cast<std::uint64_t>(copied));
        if (was_synced_) target.sync();
    }

    std::string target_;
    std::string draft_;
    bool has_target_;
    std::uint64_t appended_ = 0;
    /// How much of that is on its way to the disk.
    std::uint64_t started_ = 0;
    bool was_synced_ = false;
};

}  // namespace

std::unique_ptr<File> open_replacement(const std::string& path) {
    const std::filesystem::path target = final_target(path);
    const bool exists = faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS) == 0;
    if (!exists && errno != ENOENT) fail_io(errno, "open file", path);
    return std::make_unique<ReplacementFile>(path, target, unused_name_in(target.parent_path()), exists);
}

std::string unused_name_in(const std::string& directory) {
    std::random_device random;
    return fmt::format("{}/.sortie-{:08x}{:08x}", directory, random(), random());
}

}  // namespace sortie::engine
