#pragma once

// Splits CSV text into records and fields, by PostgreSQL's rules: a quote opens a quoted stretch
// anywhere in a field, and a record ends at an unquoted LF, CRLF or CR.

#include <span>
#include <string_view>

#include "formats/text/chunker.hpp"

namespace sortie::engine {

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
    /// For the text format: a field that is written so keeps its backslashes.
    std::string_view null = {};

    /// The character that can hide a delimiter or a line end.
    char opener() const { return text_format ? '\\' : quote; }
    RecordCutter cutter() const;
};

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

    /// The chunk is overwritten, and the fields point into it.
    void start(Chunk& chunk);
    /// The fields of the next record: one for a blank line, none at the end of the chunk. The list
    /// lasts until the next call, and its text as long as the chunk. Throws 22P04 for an unclosed quote.
    std::span<const CsvField> next();
    /// The line on which that record starts.
    std::uint64_t line() const { return record_line_; }
    /// Whether it goes on below that line.
    bool spans_lines() const { return line_ > record_line_ + 1; }
    /// Where it stood in the chunk.
    std::string_view place() const { return {record_, std::min(next_, end_)}; }
    /// After next() has thrown: whether the record's end was found, so that the next one can be read.
    bool can_go_on() const { return next_ > record_; }
    /// The last character of its line end, LF or CR; 0 if the input just stops.
    char line_end() const { return next_ > end_ ? '\0' : next_[-1]; }

private:
    bool ends_field(char c) const { return c == dialect_.delimiter || is_line_end(c); }
    char* after_line_end(char* end) const {
        return end + 1 + (end[0] == '\r' && end[1] == '\n' && end + 1 < end_);
    }
    char* next_special(char* from);
    char* unquote(char* start, char* at);
    char* unquote_whole(char* start, char* at);
    char* unescape(char* start, char* at);

    CsvDialect dialect_;
    Array<CsvField> fields_;
    char* record_ = nullptr;
    char* next_ = nullptr;
    char* end_ = nullptr;
    /// A bit for each special character among the 64 at `window_`.
    char* window_ = nullptr;
    std::uint64_t specials_ = 0;
    std::uint64_t line_ = 1;
    std::uint64_t record_line_ = 0;
};

}  // namespace sortie::engine
