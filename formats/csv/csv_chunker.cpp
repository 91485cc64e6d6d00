#include "formats/csv/csv_chunker.hpp"

#include <algorithm>

#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool starts_field(std::string_view text, std::size_t at, char delimiter) {
    while (at > 0 && text[at - 1] == ' ' && delimiter != ' ') --at;
    return at == 0 || text[at - 1] == delimiter || is_line_end(text[at - 1]);
}

std::uint64_t count_lines(std::string_view text) {
    const char end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
    std::uint64_t lines = 0;
    for (std::size_t at = 0; (at = text.find(end, at)) != std::string_view::npos; ++at) ++lines;
    return lines;
}

}  // namespace

CsvChunker::CsvChunker(ByteSource source, CsvDialect dialect, Context& context, std::size_t chunk_bytes)
    : source_(std::move(source)), dialect_(dialect), chunk_bytes_(chunk_bytes), rest_(context) {}

std::optional<std::uint64_t> CsvChunker::next(Array<char>& chunk) {
    chunk.clear();
    std::size_t whole = 0;
    for (std::size_t wanted = std::max(chunk_bytes_ - kChunkSlack, 2 * rest_.size()); whole == 0;
         wanted *= 2) {
        if (chunk.size() > kMaxCsvRecordBytes) {
            fail(sqlstate::kProgramLimitExceeded,
                 "the record on line {} is longer than the limit of 256 MB; is a quote left open?", line_);
        }
        try {
            chunk.reserve(wanted + kChunkSlack);
        } catch (const Error& error) {
            if (chunk.empty()) throw;
            fail(sqlstate::kOutOfMemory, "the record on line {} is too long (is a quote left open?): {}",
                 line_, error.what());
        }
        chunk.append(rest_.span());
        rest_.clear();
        while (!at_end_ && chunk.size() < wanted) {
            const std::size_t got = source_({chunk.end(), wanted - chunk.size()});
            chunk.resize(chunk.size() + got);
            bytes_read_ += got;
            at_end_ = got == 0;
        }
        if (bytes_read_ == chunk.size() &&
            std::string_view(chunk.data(), chunk.size()).starts_with(kByteOrderMark)) {
            std::shift_left(chunk.begin(), chunk.end(), kByteOrderMark.size());
            chunk.resize(chunk.size() - kByteOrderMark.size());
        }
        if (chunk.empty()) return {};
        whole = at_end_ ? chunk.size() : whole_records({chunk.data(), chunk.size()});
    }
    rest_.append(chunk.span().subspan(whole));
    chunk.resize(whole);
    std::fill_n(chunk.end(), kChunkSlack, '\n');
    return std::exchange(line_, line_ + count_lines({chunk.data(), whole}));
}

std::size_t CsvChunker::whole_records(std::string_view text) const {
    if (text.ends_with('\r')) text.remove_suffix(1);  // its LF may be yet to come
    const char opener = dialect_.opener();
    std::size_t whole = 0;
    std::size_t closed = text.size();  // a quote just after this one is a doubled quote
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::size_t open = std::min(text.find(opener, at), text.size());
        std::size_t end = open;
        while (end > at && !is_line_end(text[end - 1])) --end;
        if (end > at) whole = end;
        at = open + 1;
        if (dialect_.text_format) continue;
        if (dialect_.quotes_whole_fields && open < text.size() && open != closed + 1 &&
            !starts_field(text, open, dialect_.delimiter)) {
            at = open;
            continue;
        }
        if (dialect_.escape == dialect_.quote) {
            at = std::min(text.find(opener, at), text.size());
        } else {
            while (at < text.size() && text[at] != opener) at += text[at] == dialect_.escape ? 2U : 1U;
        }
        closed = at;
    }
    return whole;
}

}  // namespace sortie::engine
