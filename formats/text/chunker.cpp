#include "formats/text/chunker.hpp"

#include <algorithm>

#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

std::uint64_t count_lines(std::string_view text) {
    const char end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
    std::uint64_t lines = 0;
    for (std::size_t at = 0; (at = text.find(end, at)) != std::string_view::npos; ++at) ++lines;
    return lines;
}

}  // namespace

Chunker::Chunker(ByteSource source, RecordCutter cut, Context& context, std::size_t chunk_bytes,
                 std::uint64_t skipped_lines)
    : source_(std::move(source)),
      cut_(std::move(cut)),
      chunk_bytes_(chunk_bytes),
      skipped_lines_(skipped_lines),
      rest_(context) {}

bool Chunker::next(Chunk& chunk) {
    Array<char>& bytes = chunk.bytes;
    bytes.clear();
    std::size_t whole = 0;
    for (std::size_t wanted = std::max(chunk_bytes_ - kChunkSlack, 2 * rest_.size()); whole == 0;
         wanted = std::max(wanted, 2 * bytes.size())) {
        fill(bytes, wanted);
        drop_preamble(bytes);
        if (bytes.empty() && at_end_) return false;
        const std::size_t held_back = std::min(chunk_bytes_ / 32, bytes.size());
        if (line_ > skipped_lines_)
            whole = at_end_ ? bytes.size() : cut_({bytes.data(), bytes.size() - held_back});
    }
    rest_.append(bytes.span().subspan(whole));
    bytes.resize(whole);
    std::fill_n(bytes.end(), kChunkSlack, '\n');
    chunk.is_last = at_end_;
    chunk.first_line = std::exchange(line_, line_ + count_lines(chunk.text()));
    return true;
}

void Chunker::fill(Array<char>& bytes, std::size_t wanted) {
    if (bytes.size() > kMaxRecordBytes) {
        fail(sqlstate::kProgramLimitExceeded,
             "the record on line {} is longer than the limit of 256 MB; is a quote left open?", line_);
    }
    try {
        bytes.reserve(wanted + kChunkSlack);
    } catch (const Error& error) {
        if (bytes.empty()) throw;
        fail(sqlstate::kOutOfMemory, "the record on line {} is too long (is a quote left open?): {}", line_,
             error.what());
    }
    bytes.append(rest_.span());
    rest_.clear();
    const std::size_t got = at_end_ ? 0 : read_fully(source_, {bytes.end(), wanted - bytes.size()});
    bytes.resize(bytes.size() + got);
    bytes_read_ += got;
    at_end_ = bytes.size() < wanted;
}

void Chunker::drop_preamble(Array<char>& bytes) {
    std::string_view text(bytes.data(), bytes.size());
    if (bytes_read_ == text.size()) take_prefix(text, kByteOrderMark);
    for (; line_ <= skipped_lines_; ++line_) {
        const std::size_t end = text.find_first_of("\r\n");
        // The LF of a CRLF may be yet to come.
        if (end == std::string_view::npos || end + 1 == text.size()) {
            text.remove_prefix(at_end_ ? text.size() : std::min(end, text.size()));
            break;
        }
        text.remove_prefix(end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
    }
    std::shift_left(bytes.begin(), bytes.end(), text.data() - bytes.data());
    bytes.resize(text.size());
}

}  // namespace sortie::engine
