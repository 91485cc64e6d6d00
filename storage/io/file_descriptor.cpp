#include "storage/io/file_descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

namespace sortie::engine {
namespace {

constexpr int kFirstOwnDescriptor = STDERR_FILENO + 1;

}  // namespace

FileDescriptor::~FileDescriptor() {
    if (number_ >= 0) close(number_);
}

FileDescriptor FileDescriptor::open(const std::string& path, int flags, mode_t mode) {
    return make([&] {
        return uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode); });
    });
}

FileDescriptor FileDescriptor::duplicate(int number) {
    return FileDescriptor(fcntl(number, F_DUPFD_CLOEXEC, kFirstOwnDescriptor));
}

FileDescriptor FileDescriptor::make(const std::function<int()>& create) {
    // Moving the new descriptor afterwards would leave a moment in which another thread can print to it.
    // So the gaps are first filled with descriptors that, like closed ones, fail every read and write.
    std::array<FileDescriptor, kFirstOwnDescriptor> fillers;
    for (int number = 0; FileDescriptor & filler : fillers) {
        if (fcntl(number++, F_GETFD) < 0) filler = FileDescriptor(::open("/", O_PATH | O_CLOEXEC));
    }
    FileDescriptor made(create());
    // Another thread may have opened a gap meanwhile.
    if (made && made.number() < kFirstOwnDescriptor) return duplicate(made.number());
    return made;
}

}  // namespace sortie::engine
