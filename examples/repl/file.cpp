#include "examples/repl/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstring>
#include <sortie/error.hpp>

namespace repl {
namespace {

/// Opening one of these names anew fails for a socket, and after a change of user.
std::optional<int> descriptor_named(std::string_view path) {
    if (path == "/dev/stdin") return STDIN_FILENO;
    if (path == "/dev/stdout") return STDOUT_FILENO;
    if (path == "/dev/stderr") return STDERR_FILENO;
    constexpr std::string_view kFolder = "/dev/fd/";
    int number = -1;
    if (path.starts_with(kFolder)) std::from_chars(path.begin() + kFolder.size(), path.end(), number);
    return number >= 0 ? std::optional(number) : std::nullopt;
}

/// What the shell and the engine open is closed on exec, so it cannot have come through one.
bool is_inherited(int descriptor) {
    const int flags = fcntl(descriptor, F_GETFD);
    errno = EBADF;
    return flags == 0;
}

/// A parent such as Node may hand us descriptors that do not block.
bool wait_for(int descriptor, short event) {
    pollfd wanted{descriptor, event, 0};
    return errno == EAGAIN && poll(&wanted, 1, -1) >= 0;
}

}  // namespace

File::File(const std::string& path, int flags) : path_(path) {
    const std::optional<int> named = descriptor_named(path);
    is_owned_ = !named;
    descriptor_ = !named ? open(path.c_str(), flags | O_CLOEXEC, 0666) : is_inherited(*named) ? *named : -1;
    if (descriptor_ < 0)
        throw sortie::Error("58P01",
                            fmt::format("could not open file \"{}\": {}", path, std::strerror(errno)));
}

File& File::operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(is_owned_, other.is_owned_);
    std::swap(path_, other.path_);
    return *this;
}

File::~File() {
    if (is_owned_) close(descriptor_);
}

std::size_t File::read(std::span<char> buffer) const {
    do {
        const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
        if (count >= 0) return static_cast<std::size_t>(count);
    } while (wait_for(descriptor_, POLLIN));
    throw sortie::Error("58030", fmt::format("could not read {}: {}", path_.empty() ? "the input" : path_,
                                             std::strerror(errno)));
}

void File::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(written));
        } else if (!wait_for(descriptor_, POLLOUT) && errno != EINTR) {
            throw sortie::Error("58030", fmt::format("could not write the output: {}", std::strerror(errno)));
        }
    }
}

bool File::is_terminal() const { return isatty(descriptor_) != 0; }

std::optional<FileIdentity> identity_of(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return {};
    return FileIdentity(status.st_dev, status.st_ino);
}

void occupy_standard_descriptors() {
    // Such a descriptor fails every read and write, as a closed one does.
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(descriptor, F_GETFD) < 0) open("/", O_PATH);
    }
}

}  // namespace repl
