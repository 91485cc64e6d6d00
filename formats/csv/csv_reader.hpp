#pragma once

// Splits CSV text into records and fields, by PostgreSQL's rules: a quote opens a quoted stretch
// anywhere in a field, and a record ends at an unquoted LF, CRLF or CR.

#include <span>
#include <string_view>

#include "formats/csv/csv_chunker.hpp"
#include "memory/array.hpp"

namespace sortie::engine {

/// In the text format, a line of just this ends the data.
inline constexpr std::string_view kEndMarker = "\\.";

struct CsvField {
    /// Without its quotes and escapes. Not checked to be UTF-8.
    std::string_view text;
    /// Whether it had any. The text format's NULL and kEndMarker are given as written, not quoted.
    bool quoted = false;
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
    /// The last character of its line end, LF or CR; 0 if the input just stops.
    char line_end() const { return next_ > end_ ? '\0' : next_[-1]; }

private:
    bool ends_field(char c) const { return c == dialect_.delimiter || is_line_end(c); }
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

/// A chunker and a parser together, for one thread.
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
