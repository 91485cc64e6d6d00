// Cuts text at the ends of records, which takes far less than decoding them. Threads can then each decode a
// chunk.
#pragma once

#include "formats/bytes/byte_stream.hpp"
#include "memory/array.hpp"

namespace sortie::engine {

inline constexpr std::size_t kMaxRecordBytes = 256 * kMiB;

/// A chunk has this many line ends after it, so that a reader may look ahead without checking.
inline constexpr std::size_t kChunkSlack = 64;

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }

struct Chunk {
    explicit Chunk(Context& context) : bytes(context) {}
    std::string_view text() const { return {bytes.data(), bytes.size()}; }

    /// Whole records.
    Array<char> bytes;
    std::uint64_t first_line = 1;
    /// The last chunk has at least a 32nd of a full one's bytes, so a note at the end is in one piece.
    bool is_last = false;
};

/// How many bytes are whole records, of a text that starts with one.
using RecordCutter = std::function<std::size_t(std::string_view text)>;

class Chunker {
public:
    /// Chunks are about `chunk_bytes`, or one record if that is longer. The first `skipped_lines` are in
    /// none, whatever quotes they hold.
    Chunker(ByteSource source, RecordCutter cut, Context& context, std::size_t chunk_bytes,
            std::uint64_t skipped_lines = 0);

    /// False at the end. Drops a UTF-8 byte order mark. Throws 54000 for a record above kMaxRecordBytes.
    bool next(Chunk& chunk);
    std::uint64_t bytes_read() const { return bytes_read_; }

private:
    void fill(Array<char>& bytes, std::size_t wanted);
    void drop_preamble(Array<char>& bytes);

    ByteSource source_;
    RecordCutter cut_;
    std::size_t chunk_bytes_;
    std::uint64_t skipped_lines_;
    Array<char> rest_;
    std::uint64_t line_ = 1;
    std::uint64_t bytes_read_ = 0;
    bool at_end_ = false;
};

}  // namespace sortie::engine
