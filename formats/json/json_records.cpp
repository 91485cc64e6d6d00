#include "formats/json/json_records.hpp"

#include "formats/text/text_table.hpp"
#include "types/ascii.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

static_assert(kChunkSlack >= JsonSplitter::kPadding);

bool is_between_records(char c) { return is_space(c) || c == ',' || c == '[' || c == ']'; }

/// Just past the record that starts at `at`; npos if the text ends first.
std::size_t end_of_record(std::string_view text, std::size_t at) {
    for (std::size_t depth = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"') {
            for (++at; at < text.size() && text[at] != '"';) at += text[at] == '\\' ? 2U : 1U;
        } else if (c == '{') {
            ++depth;
        } else if (c == '}' && depth <= 1) {
            return at + 1;
        } else if (c == '}') {
            --depth;
        } else if (depth == 0 && is_between_records(c)) {
            return at;
        }
    }
    return std::string_view::npos;
}

std::size_t whole_objects(std::string_view text) {
    for (std::size_t whole = 0;;) {
        const auto start =
            std::find_if_not(text.begin() + whole, text.end(), is_between_records) - text.begin();
        const std::size_t end = end_of_record(text, static_cast<std::size_t>(start));
        if (end == std::string_view::npos) return whole;
        whole = end;
    }
}

}  // namespace

JsonLayout json_layout_of(std::string_view text) {
    take_prefix(text, kByteOrderMark);
    text = trim_spaces(text);
    if (text.starts_with('[')) return JsonLayout::kArray;
    // A first line that is broken is followed by another object, and one that goes on is not.
    const std::string_view line = trim_spaces(text.substr(0, text.find('\n')));
    const std::size_t end = end_of_record(line, 0);
    const std::string_view below = text.substr(std::min(text.find('\n'), text.size()));
    const bool is_lines = end == std::string_view::npos ? below.empty() || below.starts_with("\n{")
                                                        : end == line.size() || line[0] != '{';
    return is_lines ? JsonLayout::kLines : JsonLayout::kSpread;
}

RecordCutter json_cutter(JsonLayout layout) {
    if (layout != JsonLayout::kLines) return whole_objects;
    return [](std::string_view text) { return text.rfind('\n') + 1; };
}

void JsonRecords::start(const Chunk& chunk) {
    rest_ = chunk.text();
    line_ = chunk.first_line;
    is_valid_utf8_ = valid_utf8_prefix(rest_) == rest_.size();
    is_cut_short_ = layout_ == JsonLayout::kArray && chunk.is_last && !trim_spaces(rest_).ends_with(']');
}

bool JsonRecords::next() {
    const bool is_lines = layout_ == JsonLayout::kLines;
    for (; !rest_.empty() && (is_lines ? is_space(rest_[0]) : is_between_records(rest_[0]));
         rest_.remove_prefix(1))
        line_ += rest_[0] == '\n';
    record_ = rest_.substr(0, is_lines ? rest_.find('\n') : end_of_record(rest_, 0));
    rest_.remove_prefix(record_.size());
    record_line_ = line_;
    if (record_.empty() && is_cut_short_) fail(sqlstate::kBadCopyFileFormat, "the array is never closed");
    if (record_.empty()) return false;
    if (!is_lines) line_ += static_cast<std::uint64_t>(std::ranges::count(record_, '\n'));

    if (!is_valid_utf8_) require_utf8_lines(record_, record_line_);
    constexpr const char* kHint = "To leave such records out, give read_json the option on_error => 'skip'.";
    if (record_[0] != '{')
        throw Error(sqlstate::kBadCopyFileFormat,
                    fmt::format("the record on line {} is not a JSON object", record_line_), {}, kHint);
    try {
        members_ = splitter_.split(record_);
    } catch (const Error& error) {
        if (error.sqlstate() != sqlstate::kInvalidTextRepresentation) throw;
        throw Error(error.sqlstate(),
                    fmt::format("the record on line {} is not valid JSON: {}", record_line_, error.hint()),
                    {}, kHint);
    }
    return true;
}

}  // namespace sortie::engine
