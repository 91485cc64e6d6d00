#include "formats/csv/csv_input.hpp"

#include <algorithm>

#include "types/failure.hpp"

namespace sortie::engine {

CsvInput::CsvInput(std::string path, Context& context)
    : path_(std::move(path)),
      context_(context),
      file_(system_files().open(path_ == "-" ? "/dev/stdin" : path_, OpenMode::kRead)),
      size_(file_->size()) {}

ByteSource CsvInput::from_start(bool keeps) {
    if (size_ > 0) {
        return [this, offset = std::uint64_t{0}](std::span<char> buffer) mutable {
            const std::size_t got = file_->read_some(offset, std::as_writable_bytes(buffer));
            offset += got;
            return got;
        };
    }
    if (has_lost_start_) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState,
                    fmt::format("\"{}\" is a pipe, and can be read only once", path_), {},
                    "Read it in a WITH query, or into a table.");
    }
    has_lost_start_ = !keeps && !kept_.empty();
    return [this, keeps, piece = std::size_t{0}, offset = std::size_t{0}](std::span<char> buffer) mutable {
        constexpr std::size_t kPieceBytes = 64 * kKiB;
        if (piece == kept_.size()) {
            if (!keeps) return file_->read_some(File::kNext, std::as_writable_bytes(buffer));
            Array<char> next(context_, kPieceBytes);
            next.resize(file_->read(File::kNext, std::as_writable_bytes(next.span())));
            if (next.empty()) return std::size_t{0};
            kept_.push_back(std::move(next));
        }
        const std::size_t count = std::min(buffer.size(), kept_[piece].size() - offset);
        std::copy_n(kept_[piece].data() + offset, count, buffer.data());
        if ((offset += count) == kept_[piece].size()) {
            if (!keeps) kept_[piece].release();
            ++piece;
            offset = 0;
        }
        return count;
    };
}

}  // namespace sortie::engine
