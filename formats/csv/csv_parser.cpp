#include "formats/csv/csv_parser.hpp"

#include <array>
#include <bit>
#include <charconv>

#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kWindow = kChunkSlack;  // a bit for each character fills a word
constexpr std::size_t kMostFields = 65536;    // far above any table, but bounds a record of bare delimiters
using Chars = char __attribute__((vector_size(16)));

Chars load_chars(const char* from) {
    Chars chars;
    std::memcpy(&chars, from, sizeof chars);
    return chars;
}

/// One bit for each character of a comparison.
template <class Matches>
std::uint64_t bits_of(Matches matches) {
    constexpr std::uint64_t kLowBits = 0x0101010101010101;
    constexpr std::uint64_t kGather = 0x0102040810204080;  // moves each byte's low bit to the top byte
    const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(matches);
    return (words[0] & kLowBits) * kGather >> 56 | (words[1] & kLowBits) * kGather >> 56 << 8;
}

/// Decodes the text format's escape sequence whose backslash is just before `at`, and moves past it.
char decode_escape(char*& at, char* end) {
    const bool hex = *at == 'x';
    unsigned code = 0;
    const auto digits = std::from_chars(at + hex, std::min(at + 3, end), code, hex ? 16 : 8);
    if (digits.ec == std::errc()) {
        at += digits.ptr - at;
        return static_cast<char>(code);
    }
    return unescaped(*at++);
}

bool starts_field(std::string_view text, std::size_t at, char delimiter) {
    while (at > 0 && text[at - 1] == ' ' && delimiter != ' ') --at;
    return at == 0 || text[at - 1] == delimiter || is_line_end(text[at - 1]);
}

std::size_t whole_records(const CsvDialect& dialect, std::string_view text) {
    if (text.ends_with('\r')) text.remove_suffix(1);  // its LF may be yet to come
    const char opener = dialect.opener();
    std::size_t whole = 0;
    std::size_t closed = text.size();  // a quote just after this one is a doubled quote
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::size_t open = std::min(text.find(opener, at), text.size());
        std::size_t end = open;
        while (end > at && !is_line_end(text[end - 1])) --end;
        if (end > at) whole = end;
        at = open + 1;
        if (dialect.text_format) continue;
        if (dialect.quotes_whole_fields && open < text.size() && open != closed + 1 &&
            !starts_field(text, open, dialect.delimiter)) {
            at = open;
            continue;
        }
        if (dialect.escape == dialect.quote) {
            at = std::min(text.find(opener, at), text.size());
        } else {
            while (at < text.size() && text[at] != opener) at += text[at] == dialect.escape ? 2U : 1U;
        }
        closed = at;
    }
    return whole;
}

}  // namespace

RecordCutter CsvDialect::cutter() const { return std::bind_front(whole_records, *this); }

void CsvParser::start(Chunk& chunk) {
    next_ = chunk.bytes.begin();
    end_ = chunk.bytes.end();
    window_ = nullptr;
    line_ = chunk.first_line;
}

// The slack after the chunk is all line ends, so the search stops there at the latest.
inline char* CsvParser::next_special(char* from) {
    for (;; from = window_ + kWindow) {
        if (window_ == nullptr || from >= window_ + kWindow) {
            const char opener = dialect_.opener();
            window_ = from;
            specials_ = 0;
            for (std::size_t at = 0; at < kWindow; at += sizeof(Chars)) {
                const Chars chars = load_chars(from + at);
                specials_ |= bits_of((chars == dialect_.delimiter) | (chars == opener) | (chars == '\n') |
                                     (chars == '\r'))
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
    record_ = next_;
    for (char* start = next_;;) {
        char* stop = next_special(start);
        if (ends_field(*stop)) [[likely]] {
            fields_.push_back({{start, stop}});
        } else {
            stop = dialect_.text_format           ? unescape(start, stop)
                   : dialect_.quotes_whole_fields ? unquote_whole(start, stop)
                                                  : unquote(start, stop);
        }
        start = stop + 1;
        if (is_line_end(*stop)) {
            next_ = after_line_end(stop);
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
    for (bool inside = false; inside || !ends_field(*at); ++at) {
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
    if (at < end_) next_ = after_line_end(std::find_if(at, end_, is_line_end));
    throw Error(sqlstate::kBadCopyFileFormat,
                fmt::format("the quoted field {} on line {} {}", fields_.size() + 1, record_line_,
                            at < end_ ? "goes on after its closing quote" : "is never closed"),
                {},
                "If quotes are plain text in this file, give read_csv the option quote => ''; if they are "
                "escaped by backslashes, escape => '\\'.");
}

char* CsvParser::unescape(char* start, char* at) {
    char* stop = at;
    while (!ends_field(*stop)) stop += *stop == '\\' && stop + 1 < end_ ? 2 : 1;
    const std::string_view written(start, stop);
    if (written == dialect_.null || (written == kEndMarker && fields_.empty() && is_line_end(*stop))) {
        fields_.push_back({written});
        return stop;
    }
    char* out = at;
    while (at < stop) {
        const char c = *at++;
        if (c != '\\') {
            *out++ = c;
        } else if (at < stop) {
            if (*at == '.')
                fail(sqlstate::kBadCopyFileFormat, "end-of-copy marker is not alone on line {}",
                     record_line_);
            line_ += *at == '\n';
            *out++ = decode_escape(at, stop);
        }
    }
    fields_.push_back({{start, out}, true});
    return at;
}

}  // namespace sortie::engine
