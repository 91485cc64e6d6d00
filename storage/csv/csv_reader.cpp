#include "storage/csv/csv_reader.hpp"

#include <array>
#include <bit>
#include <charconv>

#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kWindow = 64;  // a chunk has this much readable slack after it
constexpr std::size_t kReaderChunkBytes = 64 * kKiB;
constexpr std::size_t kMostFields = 65536;  // far above any table, but bounds a record of bare delimiters
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

using Lanes = char __attribute__((vector_size(16)));

Lanes load_lanes(const char* from) {
    Lanes lanes;
    std::memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

/// One bit for each lane of a comparison.
template <class Matches>
std::uint64_t bits_of(Matches matches) {
    constexpr std::uint64_t kLowBits = 0x0101010101010101;
    constexpr std::uint64_t kGather = 0x0102040810204080;  // moves each byte's low bit to the top byte
    const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(matches);
    return (words[0] & kLowBits) * kGather >> 56 | (words[1] & kLowBits) * kGather >> 56 << 8;
}

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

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

/// Decodes the text format's escape sequence whose backslash is just before `at`, and moves past it.
char decode_escape(char*& at, char* end) {
    constexpr std::string_view kLetters = "bfnrtv";
    constexpr std::string_view kControls = "\b\f\n\r\t\v";
    const bool hex = *at == 'x';
    unsigned code = 0;
    const auto digits = std::from_chars(at + hex, std::min(at + 3, end), code, hex ? 16 : 8);
    if (digits.ec == std::errc()) {
        at += digits.ptr - at;
        return static_cast<char>(code);
    }
    const char letter = *at++;
    const std::size_t known = kLetters.find(letter);
    return known == std::string_view::npos ? letter : kControls[known];
}

}  // namespace

CsvChunker::CsvChunker(ByteSource source, CsvDialect dialect, Context& context, std::size_t chunk_bytes)
    : source_(std::move(source)), dialect_(dialect), chunk_bytes_(chunk_bytes), rest_(context) {}

std::optional<std::uint64_t> CsvChunker::next(Array<char>& chunk) {
    chunk.clear();
    std::size_t whole = 0;
    for (std::size_t wanted = std::max(chunk_bytes_ - kWindow, 2 * rest_.size()); whole == 0; wanted *= 2) {
        if (chunk.size() > kMaxCsvRecordBytes) {
            fail(sqlstate::kProgramLimitExceeded,
                 "the record on line {} is longer than the limit of 256 MB; is a quote left open?", line_);
        }
        try {
            chunk.reserve(wanted + kWindow);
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
    std::fill_n(chunk.end(), kWindow, '\n');
    return std::exchange(line_, line_ + count_lines({chunk.data(), whole}));
}

std::size_t CsvChunker::whole_records(std::string_view text) const {
    if (text.ends_with('\r')) text.remove_suffix(1);  // its LF may be yet to come
    const char opener = dialect_.text_format ? '\\' : dialect_.quote;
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

void CsvParser::start(Array<char>& chunk, std::uint64_t first_line) {
    next_ = chunk.begin();
    end_ = chunk.end();
    window_ = nullptr;
    line_ = first_line;
}

// The slack after the chunk is all line ends, so the search stops there at the latest.
inline char* CsvParser::next_special(char* from) {
    for (;; from = window_ + kWindow) {
        if (window_ == nullptr || from >= window_ + kWindow) {
            const char opener = dialect_.text_format ? '\\' : dialect_.quote;
            window_ = from;
            specials_ = 0;
            for (std::size_t at = 0; at < kWindow; at += sizeof(Lanes)) {
                const Lanes lanes = load_lanes(from + at);
                specials_ |= bits_of((lanes == dialect_.delimiter) | (lanes == opener) | (lanes == '\n') |
                                     (lanes == '\r'))
                             << at;
            }
        }
        const std::uint64_t ahead = specials_ >> (from - window_);
        if (ahead != 0) return from + std::countr_zero(ahead);
    }
}

std::span<const CsvField> CsvParser::next() {
    fields_.clear();
    if (next_ >= end_) return {};
    record_line_ = line_++;
    for (char* start = next_;;) {
        char* stop = next_special(start);
        if (*stop == dialect_.delimiter || is_line_end(*stop)) [[likely]] {
            fields_.push_back({{start, stop}});
        } else {
            stop = dialect_.text_format           ? unescape(start, stop)
                   : dialect_.quotes_whole_fields ? unquote_whole(start, stop)
                                                  : unquote(start, stop);
        }
        start = stop + 1;
        if (is_line_end(*stop)) {
            next_ = start + (stop[0] == '\r' && stop[1] == '\n');
            return fields_.span();
        }
        if (fields_.size() == kMostFields) {
            fail(sqlstate::kTooManyColumns, "the record on line {} has more than {} fields", record_line_,
                 kMostFields);
        }
    }
}

// These three add the field that begins at `start` and has its first special character at `at`.
// They return where it ends.

char* CsvParser::unquote(char* start, char* at) {
    char* out = at;
    for (bool inside = false; inside || (*at != dialect_.delimiter && !is_line_end(*at)); ++at) {
        if (at >= end_)
            fail(sqlstate::kBadCopyFileFormat, "unterminated CSV quoted field on line {}", record_line_);
        if (inside && *at == dialect_.escape && (at[1] == dialect_.quote || at[1] == dialect_.escape)) {
            *out++ = *++at;
        } else if (*at == dialect_.quote) {
            inside = !inside;
        } else {
            line_ += *at == '\n';
            *out++ = *at;
        }
    }
    fields_.push_back({{start, out}, true});
    return at;
}

char* CsvParser::unquote_whole(char* start, char* at) {
    const auto ends_field = [&](char c) { return c == dialect_.delimiter || is_line_end(c); };
    if (!std::all_of(start, at, [](char c) { return c == ' '; })) {
        while (!ends_field(*at)) ++at;
        fields_.push_back({{start, at}});
        return at;
    }
    char* out = start;
    for (++at; at < end_; ++at) {
        if (*at == dialect_.escape && (at[1] == dialect_.quote || at[1] == dialect_.escape)) {
            ++at;
        } else if (*at == dialect_.quote) {
            for (++at; *at == ' ' && !ends_field(*at);) ++at;
            if (!ends_field(*at)) break;
            fields_.push_back({{start, out}, true});
            return at;
        }
        line_ += *at == '\n';
        *out++ = *at;
    }
    throw Error(sqlstate::kBadCopyFileFormat,
                fmt::format("the quoted field {} on line {} {}", fields_.size() + 1, record_line_,
                            at < end_ ? "goes on after its closing quote" : "is never closed"),
                {},
                "If quotes are plain text in this file, give read_csv the option quote => ''; if they are "
                "escaped by backslashes, escape => '\\'.");
}

char* CsvParser::unescape(char* start, char* at) {
    const auto ends_field = [&](char c) { return c == dialect_.delimiter || is_line_end(c); };
    if (at == start && at[1] == 'N' && ends_field(at[2])) {
        fields_.push_back({{start, 2}});
        return at + 2;
    }
    char* out = at;
    while (!ends_field(*at)) {
        const char c = *at++;
        line_ += c == '\\' && at < end_ && *at == '\n';
        *out++ = c == '\\' && at < end_ ? decode_escape(at, end_) : c;
    }
    fields_.push_back({{start, out}, true});
    return at;
}

CsvReader::CsvReader(ByteSource source, CsvDialect dialect, Context& context)
    : chunker_(std::move(source), dialect, context, kReaderChunkBytes),
      chunk_(context),
      parser_(dialect, context) {}

std::span<const CsvField> CsvReader::next() {
    if (const auto fields = parser_.next(); !fields.empty()) return fields;
    const std::optional<std::uint64_t> line = chunker_.next(chunk_);
    if (!line) return {};
    parser_.start(chunk_, *line);
    return parser_.next();
}

}  // namespace sortie::engine
