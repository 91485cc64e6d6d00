// The first rows of a CSV file, and the delimiter that splits them best.
#pragma once

#include "formats/csv/csv_parser.hpp"
#include "formats/file_format.hpp"

namespace sortie::engine {

inline constexpr char kNoDelimiter = '\0';

/// A record that is not blank.
struct HeadRow {
    std::size_t filled() const;
    /// Up to the last cell that is not empty.
    std::size_t length() const;
    bool is_words() const;

    std::uint64_t line;
    std::vector<std::string> cells;
    bool follows_blank;
    /// It starts with #.
    bool is_marked;
};

struct CsvHead {
    CsvDialect dialect;
    std::uint64_t skipped_lines = 0;
    std::vector<HeadRow> rows = {};
    /// The most frequent number of cells above 1, and how many rows have it. Rows that are marked count only
    /// if all are.
    std::size_t width = 1;
    std::size_t usual_rows = 0;
    /// Another delimiter splits as many rows alike.
    bool has_rival = false;
};

/// Without a delimiter, it finds one.
CsvHead read_csv_head(const DescribeRequest& request, std::optional<char> delimiter);

}  // namespace sortie::engine
