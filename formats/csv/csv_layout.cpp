#include "formats/csv/csv_layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "formats/csv/csv_head.hpp"
#include "formats/text/text_table.hpp"
#include "formats/text/written_values.hpp"
#include "storage/catalog/table.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

/// Whether the first row has a word above a column of data.
bool heads_data(std::span<const HeadRow> rows) {
    for (std::size_t column = 0; column < rows[0].cells.size(); ++column) {
        const std::string& top = rows[0].cells[column];
        if (looks_like_data(top) || is_missing_marker(top) || read_written_float(top, '.')) continue;
        std::size_t data = 0;
        std::size_t words = 0;
        for (const HeadRow& row : rows.subspan(1)) {
            if (row.is_marked && row.cells.size() != rows[0].cells.size()) continue;
            if (column < row.cells.size() && !is_missing_marker(row.cells[column]))
                ++(looks_like_data(row.cells[column]) ? data : words);
        }
        if (data > 0 && words == 0) return true;
    }
    return false;
}

/// crop,2021,2022,2023
bool is_word_and_years(const HeadRow& row) {
    constexpr std::int64_t kFirstYear = 1800;
    constexpr std::int64_t kLastYear = 2200;
    const auto first = std::ranges::find_if(row.cells, looks_like_data);
    if (first == row.cells.begin() || row.cells.end() - first < 2) return false;
    std::int64_t year = read_written_integer(*first).value_or(0);
    return year >= kFirstYear && year <= kLastYear &&
           std::all_of(first, row.cells.end(),
                       [&](const std::string& cell) { return read_written_integer(cell) == year++; });
}

bool is_evident_header(std::span<const HeadRow> rows) { return rows[0].is_words() && heads_data(rows); }

bool starts_with_header(std::span<const HeadRow> rows) {
    return heads_data(rows) || rows[0].is_words() ||
           (is_word_and_years(rows[0]) && std::ranges::none_of(rows.subspan(1), is_word_and_years));
}

/// In a table of words only, the one sign that the first row is data: a cell that comes again below it.
const std::string* recurring_name(std::span<const HeadRow> rows) {
    const std::vector<std::string>& names = rows[0].cells;
    for (const HeadRow& row : rows.subspan(1)) {
        for (std::size_t i = 0; i < std::min(names.size(), row.cells.size()); ++i) {
            if (!names[i].empty() && row.cells[i] == names[i]) return &names[i];
        }
    }
    return nullptr;
}

/// The # lines at the top are comments. But those as wide as the table are its first rows, unless an evident
/// header follows.
std::size_t count_comment_rows(const CsvHead& head) {
    const auto unmarked = std::ranges::find(head.rows, false, &HeadRow::is_marked);
    if (unmarked != head.rows.end() && is_evident_header({unmarked, head.rows.end()}) &&
        unmarked->cells.size() >= head.width)
        return static_cast<std::size_t>(unmarked - head.rows.begin());
    const auto first = std::find_if(head.rows.begin(), unmarked,
                                    [&](const HeadRow& row) { return row.cells.size() == head.width; });
    return first == head.rows.end() ? 0 : static_cast<std::size_t>(first - head.rows.begin());
}

/// Whether an evident header stands at `row`, set off by a blank row from nothing but words.
bool has_header_apart(std::span<const HeadRow> rows, std::size_t row, std::size_t width) {
    return row < rows.size() && rows[row].follows_blank && rows[row].cells.size() == width &&
           std::ranges::all_of(rows.first(row), &HeadRow::is_words) && is_evident_header(rows.subspan(row));
}

/// A title is rows that are narrower than the table, or mostly empty, above a header. Only one of them may be
/// as wide as the table, since two would be a header and a row.
std::size_t count_title_rows(std::span<const HeadRow> head, std::size_t width) {
    const auto is_wide = [&](const HeadRow& row) {
        return row.cells.size() >= width && 2 * row.length() > width;
    };
    const auto table = std::ranges::find_if(head, is_wide);
    if (table == head.end()) return 0;
    const auto second = static_cast<std::size_t>(std::find_if(table + 1, head.end(), is_wide) - head.begin());
    if (has_header_apart(head, second, width)) return second;

    const std::span rows(table, head.end());
    const bool stands_apart =
        table->follows_blank ||
        std::all_of(head.begin(), table, [](const HeadRow& row) { return row.filled() == 1; });
    const bool has_header = table->is_words() || is_word_and_years(*table) ? stands_apart || heads_data(rows)
                                                                           : stands_apart && heads_data(rows);
    return has_header || (table->follows_blank && head[0].cells.size() == 1) ? head.size() - rows.size() : 0;
}

/// Under one heading, 1,5 is one number. So is drama|war one value under one word.
bool is_one_column(const CsvHead& head) {
    if (head.rows.size() < 2 || head.rows[0].cells.size() > 1 || head.width == 1) return false;
    const std::span below = std::span(head.rows).subspan(1);
    const auto is_one_number = [](const HeadRow& row) {
        return read_written_decimal(fmt::format("{}", fmt::join(row.cells, ",")), ',').has_value();
    };
    if (head.dialect.delimiter == ',' && std::ranges::all_of(below, is_one_number)) return true;
    return head.width == 2 && head.rows[0].cells[0].find_first_of(" #=") == std::string::npos &&
           !below[0].follows_blank && std::ranges::all_of(below, &HeadRow::is_words);
}

void name_columns(const HeadRow& first, bool is_header, CsvLayout& layout) {
    if (first.cells.size() > kMaxColumns)
        fail(sqlstate::kTooManyColumns, "line {} has more than {} fields", first.line, kMaxColumns);
    std::vector<std::string> written;
    for (const std::string& cell : first.cells) {
        if (is_header) require_utf8_lines(cell, first.line);
        written.push_back(is_header ? to_lower(cell) : "");
    }
    std::set<std::string> taken;
    for (const std::string& header : written) {
        const std::string base = header.empty() ? fmt::format("column{}", layout.names.size() + 1) : header;
        std::string name = base;
        for (int repeat = 2;
             taken.contains(name) || (name != header && std::ranges::count(written, name) > 0); ++repeat)
            name = fmt::format("{}_{}", base, repeat);
        layout.names.push_back(*taken.insert(std::move(name)).first);
    }
    if (is_header) layout.unnamed_tail = first.cells.size() - std::max<std::size_t>(first.length(), 1);
}

/// Says where the header may not be what it was taken for.
void question_header(std::span<const HeadRow> rows, bool has_header, bool has_title, CsvLayout& layout) {
    const std::uint64_t line = rows[0].line;
    const auto note = [&](const std::string& text) {
        layout.notices["header"] = text + " (the option header overrides this)";
    };
    if (!has_header)
        return note(
            fmt::format("line {} looks like data, so the columns are named column1, column2, ...", line));
    if (heads_data(rows)) return;
    if (has_title || !rows[0].is_words()) note(fmt::format("line {} is taken as the header", line));
    if (const std::string* name = recurring_name(rows))
        note(fmt::format("line {} is taken as the header, though \"{}\" is also a value", line, *name));
    for (std::size_t row = 1; row < rows.size(); ++row) {
        if (!has_header_apart(rows, row, rows[0].cells.size())) continue;
        layout.notices["title"] =
            fmt::format("line {} is read as a row; if it is the header, give the option skip => {}",
                        rows[row].line, rows[row].line - 1);
    }
}

}  // namespace

CsvLayout find_csv_layout(const DescribeRequest& request) {
    const ReadOptions& options = request.options;
    CsvHead head = read_csv_head(request, options.delimiter);
    CsvLayout layout;
    if (!options.delimiter && is_one_column(head)) {
        if (head.rows[1].is_words())
            layout.notices["delimiter"] =
                "read as one column (the option skip => 1 takes line 1 for a title)";
        head = read_csv_head(request, kNoDelimiter);
    }
    if (head.rows.empty()) fail(sqlstate::kBadCopyFileFormat, "the file has neither a header nor rows");

    std::span<const HeadRow> rows = head.rows;
    if (!options.skip) {
        rows = rows.subspan(count_comment_rows(head));
        rows = rows.subspan(count_title_rows(rows, head.width));
    }
    const bool has_title = !options.skip && (rows.size() < head.rows.size() || head.skipped_lines > 0);
    const bool has_header = options.header ? *options.header : starts_with_header(rows);
    layout.dialect = head.dialect;
    layout.skipped_lines = head.skipped_lines;
    layout.first_data_line = rows[0].line + has_header;
    name_columns(rows[0], has_header, layout);

    if (!options.header) question_header(rows, has_header, has_title, layout);
    if (has_title) {
        layout.notices["title"] = fmt::format(
            "skipped a title: the table starts on line {} (the option skip overrides this)", rows[0].line);
    }
    if (head.has_rival) {
        layout.notices["delimiter"] = fmt::format(
            "split at \"{}\", though another delimiter fits too (the option delimiter overrides this)",
            head.dialect.delimiter);
    }
    return layout;
}

}  // namespace sortie::engine
