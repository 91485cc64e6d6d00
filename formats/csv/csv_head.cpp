#include "formats/csv/csv_head.hpp"

#include "formats/bytes/encoding.hpp"
#include "formats/csv/csv_rows.hpp"
#include "formats/text/text_table.hpp"
#include "formats/text/written_values.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kHeadRows = 100;
constexpr std::size_t kMostMarkedRows = 5000;
constexpr std::size_t kHeadBytes = 256 * kKiB;
constexpr std::size_t kHeadChunkBytes = 16 * kKiB;
/// Where two fit equally well, the earlier wins: it is the less likely to stand inside a value.
constexpr std::string_view kDelimiters = "\t;|,";

Chunker head_chunks(const DescribeRequest& request, RecordCutter cut, std::uint64_t skipped,
                    std::uint64_t most_bytes) {
    auto some_text = [text = decoded_to_utf8(request.input->sample(request.context, request.interrupt).source,
                                             request.options.encoding),
                      most_bytes, bytes = std::uint64_t{0}](std::span<char> buffer) mutable {
        const std::size_t got = bytes > most_bytes ? 0 : text(buffer);
        bytes += got;
        return got;
    };
    return {std::move(some_text), std::move(cut), request.context, kHeadChunkBytes, skipped};
}

/// The last of the # lines at the top that leaves a quote open, which would hide what follows; 0 if none
/// does.
std::uint64_t last_open_comment(const DescribeRequest& request, char quote) {
    const auto whole_lines = [](std::string_view text) { return text.rfind('\n') + 1; };
    Chunker chunker = head_chunks(request, whole_lines, 0, kHeadBytes);
    std::uint64_t last = 0;
    std::uint64_t line = 0;
    for (Chunk chunk(request.context); chunker.next(chunk);) {
        for (std::string_view rest = chunk.text(); !rest.empty();) {
            const std::string_view text = rest.substr(0, rest.find('\n'));
            rest.remove_prefix(std::min(text.size() + 1, rest.size()));
            if (!text.starts_with('#') && !trim_spaces(text).empty()) return last;
            ++line;
            if (std::ranges::count(text, quote) % 2 == 1) last = line;
        }
    }
    return 0;
}

void measure_width(CsvHead& head) {
    const bool all_are_marked = std::ranges::all_of(head.rows, &HeadRow::is_marked);
    std::map<std::size_t, std::size_t> counts;
    for (const HeadRow& row : head.rows) {
        if (row.cells.size() == 1 || (row.is_marked && !all_are_marked)) continue;
        if (++counts[row.cells.size()] < head.usual_rows) continue;
        head.width = row.cells.size();
        head.usual_rows = counts[head.width];
    }
}

/// A trial reads little and stops at its first fault, since the delimiter may be the wrong one.
CsvHead split_head(const DescribeRequest& request, char delimiter, std::uint64_t skipped, bool is_trial) {
    const char quote = request.options.quote.value_or('"');
    CsvHead head{{.delimiter = delimiter,
                  .quote = quote,
                  .escape = request.options.escape.value_or(quote),
                  .quotes_whole_fields = true},
                 skipped};
    const std::uint64_t most_bytes = is_trial && skipped < kMostMarkedRows ? 4 * kHeadBytes : UINT64_MAX;
    Chunker chunker = head_chunks(request, head.dialect.cutter(), skipped, most_bytes);
    Chunk chunk(request.context);
    CsvParser parser(head.dialect, request.context);
    bool follows_blank = false;
    for (std::size_t unmarked = 0, bytes = 0; unmarked < kHeadRows && head.rows.size() < kMostMarkedRows &&
                                              (head.rows.size() < 2 || bytes < kHeadBytes);) {
        std::span<const CsvField> fields;
        bool is_cutting = false;
        try {
            fields = parser.next();
            is_cutting = fields.empty();
            if (is_cutting && !chunker.next(chunk)) break;
        } catch (const Error& error) {
            if (!error.sqlstate().starts_with("22") && !error.sqlstate().starts_with("54")) throw;
            if (is_cutting || request.options.on_error == OnError::kStop || !parser.can_go_on()) {
                if (is_trial) break;
                throw;
            }
            continue;
        }
        if (is_cutting) {
            parser.start(chunk);
            continue;
        }
        const bool was_blank = std::exchange(follows_blank, is_blank_record(fields));
        if (follows_blank) continue;
        HeadRow& row = head.rows.emplace_back(HeadRow{parser.line(), {}, was_blank, is_marked(fields)});
        for (const CsvField& field : fields)
            row.cells.emplace_back(trim_spaces(field.text.substr(0, character_offset(field.text, kKiB))));
        unmarked += !row.is_marked;
        bytes += parser.place().size();
    }
    measure_width(head);
    return head;
}

/// One column of text may hold a comma here and there.
bool is_table(const CsvHead& head) {
    const auto unmarked = static_cast<std::size_t>(std::ranges::count(head.rows, false, &HeadRow::is_marked));
    return head.usual_rows > 0 && (head.rows[0].cells.size() > 1 || 2 * head.usual_rows > unmarked ||
                                   (head.usual_rows > 1 && head.rows.back().cells.size() == head.width &&
                                    head.rows.end()[-2].cells.size() == head.width));
}

std::ptrdiff_t count_data(const CsvHead& head) {
    std::ptrdiff_t count = 0;
    for (const HeadRow& row : head.rows) count += std::ranges::count_if(row.cells, looks_like_data);
    return count;
}

}  // namespace

std::size_t HeadRow::filled() const {
    return cells.size() - static_cast<std::size_t>(std::ranges::count(cells, ""));
}

std::size_t HeadRow::length() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].empty()) --count;
    return count;
}

bool HeadRow::is_words() const { return std::ranges::none_of(cells, looks_like_data); }

CsvHead read_csv_head(const DescribeRequest& request, std::optional<char> delimiter) {
    const ReadOptions& options = request.options;
    const std::string_view start = request.input->head();
    if (options.encoding == "UTF8" && (start.starts_with('\xFF') || start.starts_with('\xFE')))
        require_utf8_lines(start, 1);
    const std::uint64_t skipped =
        options.skip ? *options.skip : last_open_comment(request, options.quote.value_or('"'));
    if (delimiter) return split_head(request, *delimiter, skipped, false);

    CsvHead best{{.delimiter = kNoDelimiter}};
    for (const char candidate : kDelimiters) {
        CsvHead head = split_head(request, candidate, skipped, true);
        if (!is_table(head) || head.usual_rows < best.usual_rows) continue;
        const bool ties = head.usual_rows == best.usual_rows;
        if (ties && best.dialect.delimiter == '\t') continue;
        if (!ties || count_data(head) > count_data(best)) best = std::move(head);
        best.has_rival = ties;
    }
    CsvHead head = split_head(request, best.dialect.delimiter, skipped, false);
    head.has_rival = best.has_rival;
    return head;
}

}  // namespace sortie::engine
