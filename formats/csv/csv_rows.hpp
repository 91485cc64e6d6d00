// Tells a table's rows from the rest of a CSV file. Sampling and reading both see the file through it.
#pragma once

#include "formats/csv/csv_layout.hpp"
#include "types/ascii.hpp"

namespace sortie::engine {

/// Without the spaces around it, unless they are inside quotes.
inline std::string_view text_of(const CsvField& field) {
    return field.quoted ? field.text : trim_spaces(field.text);
}
/// Whether there is nothing but delimiters and spaces.
bool is_blank_record(std::span<const CsvField> fields);
/// Whether it starts with #. It is a comment unless it has the table's number of fields.
inline bool is_marked(std::span<const CsvField> fields) {
    return !fields[0].quoted && fields[0].text.starts_with('#');
}

class CsvRows {
public:
    /// `log`, which may be null, hears of all that is skipped.
    CsvRows(const CsvLayout& layout, const ReadOptions& options, const std::string& path, Context& context,
            ScanLog* log)
        : layout_(layout), options_(options), path_(path), log_(log), parser_(layout.dialect, context) {}

    void start(Chunk& chunk);
    /// The next row's fields; none at the end of the chunk. Throws for a bad one.
    std::span<const CsvField> next() {
        const std::span<const CsvField> fields = parser_.next();
        const bool is_usual = parser_.line() == usual_line_ && fields.size() == layout_.names.size() &&
                              !fields[0].text.empty() && !is_space(fields[0].text[0]) &&
                              !parser_.spans_lines();
        if (!is_usual) return sift(fields);
        ++usual_line_;
        return fields;
    }
    const CsvParser& parser() const { return parser_; }

private:
    std::span<const CsvField> sift(std::span<const CsvField> fields);
    bool fits(std::span<const CsvField> fields) const;
    bool hides_rows(std::span<const CsvField> fields) const;
    void note(const char* topic, std::uint64_t line, const char* text) const;
    [[noreturn]] void fail_ragged(std::uint64_t line, std::size_t count) const;

    const CsvLayout& layout_;
    const ReadOptions& options_;
    const std::string& path_;
    ScanLog* log_;
    CsvParser parser_;
    /// The line right below the last row, where one like it needs no second look. 0 if every row does.
    std::uint64_t usual_line_ = 0;
    bool is_valid_utf8_ = false;
    bool is_last_chunk_ = false;
};

}  // namespace sortie::engine
