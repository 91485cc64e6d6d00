#pragma once

// A daemon closes its standard streams, and the kernel gives their numbers to the next files that are
// opened. The host's next print would then land in a database. So no descriptor of ours is below 3.

#include <sys/types.h>

#include <cerrno>
#include <functional>
#include <string>
#include <utility>

namespace sortie::engine {

/// Closes on destruction, and on exec. Where making one fails it is empty, and error() says why.
class FileDescriptor {
public:
    FileDescriptor() = default;
    FileDescriptor(FileDescriptor&& other) noexcept : number_(other.release()) {}
    FileDescriptor& operator=(FileDescriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~FileDescriptor();

    static FileDescriptor open(const std::string& path, int flags, mode_t mode = 0);
    static FileDescriptor duplicate(int number);
    /// `create` returns a new descriptor, or -1 with errno set.
    static FileDescriptor make(const std::function<int()>& create);

    explicit operator bool() const { return number_ >= 0; }
    int number() const { return number_; }
    int error() const { return -number_; }
    int release() { return std::exchange(number_, -EBADF); }

private:
    explicit FileDescriptor(int number) : number_(number >= 0 ? number : -errno) {}

    /// Or a negated errno.
    int number_ = -EBADF;
};

/// Repeats a system call that a signal interrupts.
template <class Call>
auto uninterrupted(Call call) {
    auto result = call();
    while (result < 0 && errno == EINTR) result = call();
    return result;
}

}  // namespace sortie::engine
