#include "formats/csv/csv_rows.hpp"

#include "formats/text/text_table.hpp"
#include "formats/text/written_values.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {

bool is_blank_record(std::span<const CsvField> fields) {
    return std::ranges::all_of(fields, [](const CsvField& field) { return text_of(field).empty(); }) &&
           !(fields.size() == 1 && fields[0].quoted);
}

void CsvRows::start(Chunk& chunk) {
    is_valid_utf8_ = valid_utf8_prefix(chunk.text()) == chunk.bytes.size();
    is_last_chunk_ = chunk.is_last;
    usual_line_ = 0;
    parser_.start(chunk);
}

std::span<const CsvField> CsvRows::sift(std::span<const CsvField> fields) {
    const bool may_have_footer =
        is_last_chunk_ && !options_.null_padding && options_.on_error == OnError::kStop;
    bool follows_blank = false;
    std::optional<std::pair<std::uint64_t, std::size_t>> footer;  // its first line, and the fields on that
    for (; !fields.empty(); fields = parser_.next()) {
        const std::uint64_t line = parser_.line();
        const bool is_short = fields.size() < layout_.names.size();
        if (line < layout_.first_data_line) continue;
        if (is_blank_record(fields)) {
            follows_blank = true;
            note("blank", line, "skipped blank rows, the first on line {}");
        } else if (!fits(fields) && is_marked(fields)) {
            note("comment", line, "skipped comments, the first on line {}");
        } else if (!fits(fields) && is_short && may_have_footer && follows_blank &&
                   !looks_like_data(text_of(fields[0]))) {
            if (!footer) footer = {line, fields.size()};
        } else {
            if (footer) fail_ragged(footer->first, footer->second);
            if (!fits(fields) && !(is_short && options_.null_padding)) fail_ragged(line, fields.size());
            for (const CsvField& field : is_valid_utf8_ ? fields.first(0) : fields)
                require_utf8_lines(field.text, line);
            if (parser_.spans_lines() && !options_.quote && hides_rows(fields))
                note("quote", line,
                     "a quoted field on line {} takes in lines that look like rows (the option quote => '' "
                     "reads them so)");
            usual_line_ = is_valid_utf8_ ? line + 1 : 0;
            return fields;
        }
    }
    if (footer) note("footer", footer->first, "skipped a note below the table, from line {} on");
    return fields;
}

/// Delimiters at the end of a line are harmless.
bool CsvRows::fits(std::span<const CsvField> fields) const {
    const std::size_t width = layout_.names.size();
    return fields.size() >= width - layout_.unnamed_tail &&
           std::ranges::all_of(fields.subspan(std::min(width, fields.size())),
                               [](const CsvField& field) { return text_of(field).empty(); });
}

/// Whether each of the record's lines has the delimiters of a whole row, as where a stray quote meets
/// another.
bool CsvRows::hides_rows(std::span<const CsvField> fields) const {
    const std::size_t width = layout_.names.size();
    std::size_t cells = 0;
    for (const CsvField& field : fields) {
        ++cells;
        for (const char c : field.text) {
            if (c == '\n' && std::exchange(cells, 1) != width) return false;
            cells += c == layout_.dialect.delimiter;
        }
    }
    return cells == width && width > 1;
}

void CsvRows::note(const char* topic, std::uint64_t line, const char* text) const {
    if (log_ != nullptr) log_->add(topic, {path_, line, fmt::format(fmt::runtime(text), line)});
}

void CsvRows::fail_ragged(std::uint64_t line, std::size_t count) const {
    const std::size_t width = layout_.names.size();
    // The field may belong to a column that was dropped because its sample is empty.
    if (log_ != nullptr && count > width && count <= width + layout_.dropped_tail) log_->doubt_types();
    throw Error(
        sqlstate::kBadCopyFileFormat,
        fmt::format("line {} has {} field{}, but the table has {} column{}", line, count,
                    count == 1 ? "" : "s", width, width == 1 ? "" : "s"),
        {},
        count < width
            ? "To read the missing values as NULL, give read_csv the option null_padding => true; "
              "to leave such rows out, on_error => 'skip'."
            : "A value that holds the delimiter needs quotes. For a title or another delimiter, "
              "read_csv has the options skip and delimiter; to leave such rows out, on_error => 'skip'.");
}

}  // namespace sortie::engine
