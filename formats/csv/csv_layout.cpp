#include "formats/csv/csv_layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "formats/bytes/encoding.hpp"
#include "storage/catalog/table.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kHeadRows = 100;
constexpr std::size_t kHeadBytes = 256 * kKiB;
/// Where two fit equally well, the earlier wins: it is the less likely to stand inside a value.
constexpr std::string_view kDelimiters = "\t;|,";
constexpr char kNoDelimiter = '\0';

/// A record that is not blank.
struct HeadRow {
    std::uint64_t line;
    std::vector<std::string> cells;
    bool follows_blank;

    std::size_t filled() const {
        return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
    }
    /// Up to the last cell that is not empty.
    std::size_t length() const {
        std::size_t count = cells.size();
        while (count > 0 && cells[count - 1].empty()) --count;
        return count;
    }
};
using Head = std::vector<HeadRow>;

CsvDialect dialect_with(char delimiter, const ReadOptions& options) {
    return {.delimiter = delimiter,
            .quote = options.quote.value_or('"'),
            .escape = options.escape.value_or(options.quote.value_or('"')),
            .quotes_whole_fields = true};
}

/// A trial reads little and stops at its first fault, since the delimiter may be the wrong one.
Head read_head(InputFile& input, const ReadOptions& options, char delimiter, bool is_trial,
               Context& context) {
    const ByteSource text = decoded_to_utf8(input.sample(context, kNever).source, options.encoding);
    std::size_t bytes_read = 0;
    const ByteSource some_text = [&](std::span<char> buffer) {
        const std::size_t got = is_trial && bytes_read > 4 * kHeadBytes ? 0 : text(buffer);
        if (bytes_read == 0 && !is_trial && got >= 2 && (buffer[0] == '\xFF' || buffer[0] == '\xFE'))
            require_utf8_lines({buffer.data(), 2}, 1);
        bytes_read += got;
        return got;
    };
    CsvReader reader(some_text, dialect_with(delimiter, options), context);
    Head head;
    bool follows_blank = false;
    try {
        for (std::span<const CsvField> fields; head.size() < kHeadRows &&
                                               (head.size() < 2 || bytes_read < kHeadBytes) &&
                                               !(fields = reader.next()).empty();) {
            const bool was_blank = std::exchange(follows_blank, is_blank_record(fields));
            if (follows_blank || reader.line() <= options.skip.value_or(0)) continue;
            HeadRow& row = head.emplace_back(HeadRow{reader.line(), {}, was_blank});
            for (const CsvField& field : fields)
                row.cells.emplace_back(trim_spaces(field.text.substr(0, character_offset(field.text, kKiB))));
        }
    } catch (const Error& error) {
        if (!is_trial || error.sqlstate() == sqlstate::kOutOfMemory) throw;
    }
    return head;
}

struct UsualWidth {
    std::size_t cells = 1;
    std::size_t rows = 0;
};

/// Among the rows that have a delimiter.
UsualWidth usual_width(const Head& head) {
    std::map<std::size_t, std::size_t> counts;
    UsualWidth usual;
    for (const HeadRow& row : head) {
        if (row.cells.size() > 1 && ++counts[row.cells.size()] >= usual.rows)
            usual = {row.cells.size(), counts[row.cells.size()]};
    }
    return usual;
}

char find_delimiter(InputFile& input, const ReadOptions& options, Context& context) {
    char best = kNoDelimiter;
    std::size_t most_rows = 0;
    for (const char delimiter : kDelimiters) {
        const Head head = read_head(input, options, delimiter, true, context);
        const UsualWidth usual = usual_width(head);
        // One column of text may hold a comma here and there.
        const bool is_table = usual.rows > 0 && (head[0].cells.size() > 1 || 2 * usual.rows > head.size() ||
                                                 (usual.rows > 1 && head.back().cells.size() == usual.cells &&
                                                  head.end()[-2].cells.size() == usual.cells));
        if (!is_table || usual.rows <= most_rows) continue;
        best = delimiter;
        most_rows = usual.rows;
    }
    return best;
}

/// Whether the first row has a word above a column of data.
bool heads_data(std::span<const HeadRow> rows) {
    for (std::size_t column = 0; column < rows[0].cells.size(); ++column) {
        const std::string& top = rows[0].cells[column];
        if (looks_like_data(top) || is_missing_marker(top) || read_csv_float(top, '.')) continue;
        std::size_t data = 0;
        std::size_t words = 0;
        for (const HeadRow& row : rows.subspan(1)) {
            if (column < row.cells.size() && !is_missing_marker(row.cells[column]))
                ++(looks_like_data(row.cells[column]) ? data : words);
        }
        if (data > 0 && words == 0) return true;
    }
    return false;
}

bool starts_with_header(std::span<const HeadRow> rows) {
    return heads_data(rows) || std::ranges::none_of(rows[0].cells, looks_like_data);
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

/// A title may happen to be as wide as the table. Then it must be words only, set off from an evident
/// header by a blank row, or marked by #.
std::size_t count_wide_title_rows(const Head& head) {
    bool is_commented = true;
    for (std::size_t count = 1;
         count < head.size() && std::ranges::none_of(head[count - 1].cells, looks_like_data); ++count) {
        is_commented = is_commented && head[count - 1].cells[0].starts_with('#');
        const std::span rows = std::span(head).subspan(count);
        if ((is_commented || rows[0].follows_blank) && rows[0].cells.size() == usual_width(head).cells &&
            std::ranges::none_of(rows[0].cells, looks_like_data) && heads_data(rows))
            return count;
    }
    return 0;
}

/// A title is rows that are narrower than the table, or mostly empty, above a header.
std::size_t count_title_rows(const Head& head) {
    if (const std::size_t count = count_wide_title_rows(head); count > 0) return count;
    const std::size_t width = usual_width(head).cells;
    const auto table = std::ranges::find_if(
        head, [&](const HeadRow& row) { return row.cells.size() >= width && 2 * row.length() > width; });
    if (table == head.end() || table == head.begin()) return 0;
    const std::span rows(table, head.end());
    const bool stands_apart =
        table->follows_blank ||
        std::all_of(head.begin(), table, [](const HeadRow& row) { return row.filled() == 1; });
    const bool has_header = std::ranges::none_of(table->cells, looks_like_data)
                                ? stands_apart || heads_data(rows)
                                : stands_apart && heads_data(rows);
    return has_header || (table->follows_blank && head[0].cells.size() == 1) ? head.size() - rows.size() : 0;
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
        const std::string base = header.empty() ? fmt::format("column{}", layout.columns.size() + 1) : header;
        std::string name = base;
        for (int repeat = 2;
             taken.contains(name) || (name != header && std::ranges::count(written, name) > 0); ++repeat)
            name = fmt::format("{}_{}", base, repeat);
        layout.columns.push_back({*taken.insert(std::move(name)).first});
    }
    if (is_header) layout.unnamed_tail = first.cells.size() - std::max<std::size_t>(first.length(), 1);
}

}  // namespace

void require_utf8_lines(std::string_view text, std::uint64_t line) {
    const std::size_t valid = valid_utf8_prefix(text);
    if (valid == text.size()) return;
    const auto byte = static_cast<unsigned char>(text[valid]);
    throw Error(
        sqlstate::kCharacterNotInRepertoire,
        fmt::format("invalid byte sequence for encoding \"UTF8\": 0x{:02x} on line {}", byte,
                    line + static_cast<std::uint64_t>(std::ranges::count(text.substr(0, valid), '\n'))),
        {},
        "If this is text in another encoding, give read_csv the option encoding => 'WIN1252', 'LATIN1' or "
        "'UTF16'.");
}

CsvLayout find_csv_layout(InputFile& input, const ReadOptions& options, Context& context) {
    char delimiter = options.delimiter ? *options.delimiter : find_delimiter(input, options, context);
    Head head = read_head(input, options, delimiter, false, context);
    if (head.empty()) fail(sqlstate::kBadCopyFileFormat, "the file has neither a header nor rows");
    const std::size_t title_rows = options.skip ? 0 : count_title_rows(head);
    // Under one heading, 1,5 is one number.
    const auto is_one_number = [](const HeadRow& row) {
        return read_csv_decimal(fmt::format("{}", fmt::join(row.cells, ",")), ',').has_value();
    };
    if (!options.delimiter && delimiter == ',' && head[0].cells.size() == 1 &&
        std::all_of(head.begin() + 1, head.end(), is_one_number))
        head = read_head(input, options, delimiter = kNoDelimiter, false, context);

    CsvLayout layout{dialect_with(delimiter, options)};
    const std::span rows = std::span(head).subspan(title_rows);
    const bool has_header = options.header ? *options.header : starts_with_header(rows);
    layout.first_data_line = rows[0].line + has_header;
    name_columns(rows[0], has_header, layout);
    if (title_rows > 0)
        layout.notices.push_back(fmt::format(
            "skipped a title: the table starts on line {} (the option skip overrides this)", rows[0].line));
    if (!has_header && !options.header)
        layout.notices.push_back(
            fmt::format("line {} looks like data, so the columns are named column1, column2, ... (the option "
                        "header overrides this)",
                        rows[0].line));
    const std::string* name =
        has_header && !options.header && !heads_data(rows) ? recurring_name(rows) : nullptr;
    if (name != nullptr)
        layout.notices.push_back(
            fmt::format("line {} is taken as the header, though \"{}\" is also a value (the option header "
                        "overrides this)",
                        rows[0].line, *name));
    return layout;
}

}  // namespace sortie::engine
