#pragma once

// Splits CSV text into records and fields, by PostgreSQL's rules: a quote opens a quoted stretch
// anywhere in a field, and a record ends at an unquoted LF, CRLF or CR.
//
// The work has two steps so that threads can share it. CsvChunker cuts the input at record
// boundaries, which takes only a search for quotes. A CsvParser then splits one chunk in place.

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "memory/array.hpp"

namespace sortie::engine {

inline constexpr std::size_t kMaxCsvRecordBytes = 256 * kMiB;

/// Fills some of the buffer and returns how much; 0 at the end.
using ByteSource = std::function<std::size_t(std::span<char> buffer)>;

struct CsvDialect {
    char delimiter = ',';
    char quote = '"';
    /// Inside quotes, makes the next quote or escape an ordinary character.
    char escape = '"';
    /// PostgreSQL's text format: nothing is quoted, and a backslash starts an escape sequence.
    bool text_format = false;
    /// As spreadsheets read it: a quote counts only at the start of a field, so 5" is plain text.
    /// Spaces may stand around a quoted field, and nothing else.
    bool quotes_whole_fields = false;
};

struct CsvField {
    /// Without its quotes and escapes. Not checked to be UTF-8.
    std::string_view text;
    /// Whether it had any. In the text format, \N is given as those two characters, not quoted.
    bool quoted = false;
};

class CsvChunker {
public:
    /// Chunks are about `chunk_bytes`, or one record if that is longer.
    CsvChunker(ByteSource source, CsvDialect dialect, Context& context, std::size_t chunk_bytes);

    /// Makes `chunk` the next whole records, and returns the number of their first line; nothing at
    /// the end. Drops a UTF-8 byte order mark. Throws 54000 for a record above kMaxCsvRecordBytes.
    std::optional<std::uint64_t> next(Array<char>& chunk);
    std::uint64_t bytes_read() const { return bytes_read_; }

private:
    std::size_t whole_records(std::string_view text) const;

    ByteSource source_;
    CsvDialect dialect_;
    std::size_t chunk_bytes_;
    Array<char> rest_;
    std::uint64_t line_ = 1;
    std::uint64_t bytes_read_ = 0;
    bool at_end_ = false;
};

class CsvParser {
public:
    CsvParser(CsvDialect dialect, Context& context) : dialect_(dialect), fields_(context) {}

    /// The chunk is one from CsvChunker. It is overwritten, and the fields point into it.
    void start(Array<char>& chunk, std::uint64_t first_line);
    /// The fields of the next record: one for a blank line, none at the end of the chunk. The list
    /// lasts until the next call, and its text as long as the chunk. Throws 22P04 for an unclosed quote.
    std::span<const CsvField> next();
    /// The line on which that record starts.
    std::uint64_t line() const { return record_line_; }

private:
    char* next_special(char* from);
    char* unquote(char* start, char* at);
    char* unquote_whole(char* start, char* at);
    char* unescape(char* start, char* at);

    CsvDialect dialect_;
    Array<CsvField> fields_;
    char* next_ = nullptr;
    char* end_ = nullptr;
    /// A bit for each special character among the 64 at `window_`.
    char* window_ = nullptr;
    std::uint64_t specials_ = 0;
    std::uint64_t line_ = 1;
    std::uint64_t record_line_ = 0;
};

/// Both steps together, for one thread.
class CsvReader {
public:
    CsvReader(ByteSource source, CsvDialect dialect, Context& context);

    /// As CsvParser::next, with none at the end of the input. The text lasts until the next call.
    std::span<const CsvField> next();
    std::uint64_t line() const { return parser_.line(); }
    std::uint64_t bytes_read() const { return chunker_.bytes_read(); }

private:
    CsvChunker chunker_;
    Array<char> chunk_;
    CsvParser parser_;
};

}  // namespace sortie::engine
