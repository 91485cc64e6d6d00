#include "formats/bytes/input_file.hpp"

#include <algorithm>

#include "formats/bytes/compression.hpp"
#include "types/ascii.hpp"

namespace sortie::engine {

InputFile::InputFile(std::string path, FileSystem& files, Context& context, const Interrupt& interrupt)
    : path_(std::move(path)),
      context_(context),
      file_(files.open(path_ == "-" ? "/dev/stdin" : path_, OpenMode::kRead)),
      size_(file_->size()) {
    const auto read_head = [&](const ByteSource& source) {
        constexpr std::size_t kHeadBytes = 256;
        head_.resize(kHeadBytes);
        head_.resize(read_fully(source, head_));
    };
    read_head(stored_bytes(true));
    is_compressed_ = !compression_of_content(head_).empty();
    if (is_compressed_) read_head(sample(context, interrupt).source);
}

InputFile::Reading InputFile::sample(Context& context, const Interrupt& interrupt) {
    return start_reading(true, context, interrupt);
}

InputFile::Reading InputFile::read_through(Context& context, const Interrupt& interrupt) {
    return start_reading(false, context, interrupt);
}

InputFile::Reading InputFile::start_reading(bool keeps, Context& context, const Interrupt& interrupt) {
    const auto position = std::make_shared<std::atomic<std::uint64_t>>(0);
    const ByteSource counted = [stored = stored_bytes(keeps), position, &interrupt](std::span<char> buffer) {
        interrupt.check();
        const std::size_t got = stored(buffer);
        *position += got;
        return got;
    };
    return {is_compressed_ ? decompressed(counted, context) : counted, position};
}

ByteSource InputFile::stored_bytes(bool keeps) {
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

void fail_in_file(const Error& error, std::string_view path) {
    if (!is_among(error.sqlstate().substr(0, 2), "0A 22 53 54 XX")) throw Error(error);
    throw Error(error.sqlstate(), fmt::format("{}: {}", path, error.what()), {}, error.hint());
}

}  // namespace sortie::engine
