#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace repl {

/// An open file, pipe or terminal. Failures are thrown as sortie::Error.
class File {
public:
    /// A descriptor that the shell was started with, which stays open.
    explicit File(int inherited) : descriptor_(inherited) {}
    /// `flags` are those of open(2). A name such as /dev/stdout means the descriptor itself.
    File(const std::string& path, int flags);
    File(File&& other) noexcept { *this = std::move(other); }
    File& operator=(File&& other) noexcept;
    ~File();

    /// Gives 0 at the end. Fails if a signal comes first.
    std::size_t read(std::span<char> buffer) const;
    void write(std::string_view bytes) const;
    bool is_terminal() const;
    /// Empty unless it was opened by name.
    const std::string& path() const { return path_; }

private:
    int descriptor_ = -1;
    bool is_owned_ = false;
    std::string path_;
};

/// The same for every path that leads to one file.
using FileIdentity = std::pair<dev_t, ino_t>;
std::optional<FileIdentity> identity_of(const std::string& path);

/// Keeps the files that we open from taking the place of a standard stream that is closed.
void occupy_standard_descriptors();

}  // namespace repl
