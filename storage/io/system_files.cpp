// How each kind of file is opened.

#include <fcntl.h>
#include <unistd.h>

#include <charconv>
#include <optional>

#include "storage/io/replacement_file.hpp"
#include "storage/io/ring.hpp"

namespace sortie::engine {
namespace {

/// Opening such a name anew fails for a socket, which is what some parents give for a pipe, and after a
/// change of user. It also loses the position.
std::optional<int> descriptor_named(std::string_view path) {
    if (path == "/dev/stdin") return STDIN_FILENO;
    if (path == "/dev/stdout") return STDOUT_FILENO;
    if (path == "/dev/stderr") return STDERR_FILENO;
    for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
        if (!path.starts_with(folder)) continue;
        int number = 0;
        const auto [end, error] = std::from_chars(path.begin() + folder.size(), path.end(), number);
        if (error == std::errc() && end == path.end()) return number;
    }
    return {};
}

std::unique_ptr<File> open_stream(const std::string& path, int flags) {
    const std::optional<int> number = descriptor_named(path);
    return std::make_unique<SystemFile>(
        number ? FileDescriptor::duplicate(*number) : FileDescriptor::open(path, flags), path);
}

std::unique_ptr<File> open_for_update(const std::string& path) {
    auto file = std::make_unique<SystemFile>(FileDescriptor::open(path, O_RDWR | O_CREAT, kSharedMode), path);
    // Now, because by the first commit a chdir, a chroot or another user may have put it out of reach.
    if (file->size() == 0) sync_directory_of(path);
    return file;
}

std::unique_ptr<File> open_for_replacing(const std::string& path) {
    return is_written_in_place(path) ? open_stream(path, O_WRONLY | O_APPEND) : open_replacement(path);
}

std::unique_ptr<File> open_temporary(const std::string& directory) {
    FileDescriptor descriptor = FileDescriptor::open(directory, O_RDWR | O_TMPFILE | O_EXCL, kPrivateMode);
    if (!descriptor && descriptor.error() == EOPNOTSUPP) {
        const std::string name = unused_name_in(directory);
        descriptor = FileDescriptor::open(name, O_RDWR | O_CREAT | O_EXCL, kPrivateMode);
        if (descriptor) unlink(name.c_str());
    }
    return std::make_unique<SystemFile>(std::move(descriptor), directory, true);
}

class SystemFiles final : public FileSystem {
public:
    std::unique_ptr<File> open(const std::string& path, OpenMode mode) override {
        if (mode == OpenMode::kUpdate) return open_for_update(path);
        if (mode == OpenMode::kReplace) return open_for_replacing(path);
        if (mode == OpenMode::kTemporary) return open_temporary(path);
        return open_stream(path, O_RDONLY);
    }
    std::unique_ptr<Ring> open_ring(unsigned entries) override { return open_kernel_ring(entries); }
};

}  // namespace

bool is_written_in_place(const std::string& path) {
    struct stat old {};
    return descriptor_named(path) || (stat(path.c_str(), &old) == 0 && !S_ISREG(old.st_mode));
}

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
