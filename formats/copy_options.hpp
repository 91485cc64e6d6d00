#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace sortie::engine {

/// With PostgreSQL's defaults for the format filled in, and checked against each other.
struct CopyOptions {
    enum class Header : std::uint8_t { kNone, kPresent, kMatch };

    /// If not, PostgreSQL's text format.
    bool csv = false;
    char delimiter = '\t';
    char quote = '"';
    char escape = '"';
    std::string null = "\\N";
    Header header = Header::kNone;
    /// Each has a flag for every column of the file.
    std::vector<bool> force_quote;
    std::vector<bool> force_not_null;
    std::vector<bool> force_null;
    /// ESCAPE_FORMULAS: a ' goes before text that a spreadsheet would take for a formula.
    bool escape_formulas = false;
    /// ENCODING, for COPY FROM: "UTF8", "LATIN1", "WIN1252" or "UTF-16".
    std::string encoding = "UTF8";
    /// ON_ERROR ignore, for COPY FROM.
    bool ignores_errors = false;
    /// In lower case, from COMPRESSION or the file's name, and for the writer to check. Empty for its
    /// default.
    std::string compression;
    /// ARRAY, for JSON: one array, and not an object on each line.
    bool is_array = false;
    /// ROW_GROUP_SIZE, for Parquet.
    std::optional<std::size_t> row_group_size;
};

}  // namespace sortie::engine
