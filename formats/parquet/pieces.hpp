// Rows on their way from the query's workers to a row group. A *piece* is some thousands of them, already in
// columns of plain values, so all that the statement's thread does with one is to keep a copy.
//
//   piece = | its rows | for each column: the counts of a Segment | its definitions | repetitions | values |
#pragma once

#include <atomic>

#include "formats/file_format.hpp"
#include "formats/parquet/plain_values.hpp"

namespace sortie::engine::parquet {

struct WrittenColumn {
    std::string_view name;
    Type type;
    SchemaElement leaf;
    /// Set by any worker.
    mutable std::atomic<bool> was_rounded = false;

    /// That of a value. Everything is optional, and an array adds its list and its element.
    std::uint8_t definition() const { return type.is_array ? 3 : 1; }
};

/// One column of a piece. A level takes a byte.
struct Segment {
    std::size_t entries = 0;
    std::size_t values = 0;
    /// Empty if every entry has a value.
    std::string_view definitions = {};
    /// Empty unless it is an array.
    std::string_view repetitions = {};
    std::string_view plain = {};
};

/// Takes the next from what follows a piece's rows.
Segment take_segment(ByteReader& piece);

/// A piece is full once it has `most_rows`, or earlier.
std::unique_ptr<PieceEncoder> make_piece_encoder(std::span<const WrittenColumn> columns,
                                                 std::size_t most_rows, Context& context);

}  // namespace sortie::engine::parquet
