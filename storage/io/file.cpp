#include "storage/io/file.hpp"

#include <cerrno>
#include <system_error>

#include "types/failure.hpp"

namespace sortie::engine {

std::size_t File::read(std::uint64_t offset, std::span<std::byte> buffer) {
    std::size_t done = 0;
    while (done < buffer.size()) {
        const std::size_t moved = read_some(offset == kNext ? kNext : offset + done, buffer.subspan(done));
        if (moved == 0) break;
        done += moved;
    }
    return done;
}

void File::write(std::uint64_t offset, std::span<ConstBytes> pieces) {
    for (std::size_t moved = 0;; moved = write_some(offset, pieces)) {
        if (offset != kNext) offset += moved;
        for (; !pieces.empty() && moved >= pieces.front().size(); pieces = pieces.subspan(1)) {
            moved -= pieces.front().size();
        }
        if (pieces.empty()) return;
        pieces.front() = pieces.front().subspan(moved);
    }
}

void fail_io(int error, std::string_view action, std::string_view path) {
    sqlstate::Code code = sqlstate::kIoError;
    if (error == ENOSPC || error == EDQUOT || error == EFBIG) code = sqlstate::kDiskFull;
    if (error == ENOENT) code = sqlstate::kUndefinedFile;
    if (error == EACCES || error == EPERM || error == EROFS) code = sqlstate::kInsufficientPrivilege;
    if (error == EISDIR || error == ENOTDIR) code = sqlstate::kWrongObjectType;
    fail(code, "could not {} \"{}\": {}", action, path, std::generic_category().message(error));
}

}  // namespace sortie::engine
