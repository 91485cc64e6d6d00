// Cuts CSV text at record boundaries, which takes only a search for quotes. Threads can then each split
// a chunk into fields.

#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "formats/bytes/byte_stream.hpp"
#include "memory/array.hpp"

namespace sortie::engine {

inline constexpr std::size_t kMaxCsvRecordBytes = 256 * kMiB;

/// A chunk has this many line ends after it, so that a reader may look ahead without checking.
inline constexpr std::size_t kChunkSlack = 64;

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
};

inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }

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

}  // namespace sortie::engine
