#include "session/commands/record_decoder.hpp"

#include "storage/catalog/table.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {

CsvDialect dialect_of(const CopyOptions& options) {
    return {options.delimiter, options.quote, options.escape, !options.csv, false, options.null};
}

RecordDecoder::RecordDecoder(const statement::CopyFrom& statement, Environment& environment)
    : statement_(statement),
      zone_(environment.call.zone),
      parser_(dialect_of(statement.options), environment.context),
      arena_(&environment.context, kArenaBlocks),
      batch_(statement.table->types(), environment.context),
      omitted_(first_positions(statement.table->columns.size())),
      defaults_(statement.defaults, {}, environment) {
    for (std::size_t i = 0; i < statement.columns.size(); ++i) {
        const std::size_t column = statement.columns[i];
        fields_.push_back({column,
                           &batch_.fill(column),
                           text_parser(statement.table->columns[column].type),
                           {!statement.options.force_not_null[i], statement.options.force_null[i]}});
        std::erase(omitted_, column);
    }
}

void RecordDecoder::start(Chunk& chunk) {
    is_valid_utf8_ = valid_utf8_prefix(chunk.text()) == chunk.bytes.size();
    is_at_header_ = chunk.first_line == 1 && statement_.options.header != CopyOptions::Header::kNone;
    parser_.start(chunk);
}

bool RecordDecoder::decode(PackedRows& rows, Array<std::uint64_t>& lines) {
    if (std::exchange(is_at_header_, false)) check_header(next_record());
    if (met_end_marker_) return false;

    const std::size_t most = std::min(rows_per_batch(batch_.column_count()), defaults_.rows_that_fit());
    arena_.reset();
    for (const FieldDecoder& field : fields_) field.values->reset(most);

    std::size_t count = 0;
    for (std::span<const CsvField> record; count < most && !(record = next_record()).empty();) {
        if (!decode_record(record, count)) continue;
        lines.push_back(parser_.line());
        ++count;
    }
    if (count == 0) return false;

    batch_.set_filled(count);
    defaults_.start(batch_);
    for (const std::size_t column : omitted_)
        batch_.lend(column, defaults_.evaluate(column, all_rows(count)));
    for (std::size_t packed = 0; packed < count;) packed = rows.append(batch_, packed);
    return count == most;
}

inline std::span<const CsvField> RecordDecoder::next_record() {
    const std::span<const CsvField> record = parser_.next();
    if (record.empty()) return record;
    if (parser_.line_end() != line_end_) [[unlikely]]
        change_line_end();
    met_end_marker_ = !statement_.options.csv && !record[0].quoted && record[0].text == kEndMarker;
    return met_end_marker_ ? record.first(0) : record;
}

// A lone carriage return among other line ends is more likely a part of a value, which it would cut in two.
void RecordDecoder::change_line_end() {
    if (parser_.line_end() == 0 || std::exchange(line_end_, parser_.line_end()) == 0) return;
    const bool is_csv = statement_.options.csv;
    fail_on_line(
        Error(sqlstate::kBadCopyFileFormat,
              fmt::format("{} {} found in data", is_csv ? "unquoted" : "literal",
                          line_end_ == '\r' ? "carriage return" : "newline after a lone carriage return"),
              {},
              is_csv ? "Quote a field that holds a line end." : "Write a line end in a value as \\r or \\n."),
        parser_.line());
}

bool RecordDecoder::decode_record(std::span<const CsvField> record, std::size_t row) {
    const std::vector<TableColumn>& columns = statement_.table->columns;
    if (record.size() != fields_.size()) [[unlikely]] {
        const std::string message =
            record.size() > fields_.size()
                ? "extra data after last expected column"
                : fmt::format("missing data for column \"{}\"", columns[fields_[record.size()].column].name);
        fail_on_line(Error(sqlstate::kBadCopyFileFormat, message), parser_.line());
    }
    const std::string_view null = statement_.options.null;
    std::size_t i = 0;
    try {
        for (; i < record.size(); ++i) {
            const CsvField& field = record[i];
            const FieldDecoder& decoder = fields_[i];
            if (field.text == null && decoder.may_be_null[field.quoted]) {
                decoder.values->set_null(row);
                continue;
            }
            // The text format's escapes can spell any byte.
            if (!is_valid_utf8_ || (field.quoted && !statement_.options.csv)) require_utf8(field.text);
            decoder.parse(field.text, *decoder.values, row, arena_, zone_);
        }
        return true;
    } catch (const Error& error) {
        const bool is_about_value =
            error.sqlstate().starts_with("22") && error.sqlstate() != sqlstate::kCharacterNotInRepertoire;
        if (!statement_.options.ignores_errors || !is_about_value)
            fail_on_line(error, parser_.line(), columns[fields_[i].column].name);
    }
    for (const FieldDecoder& field : fields_) {
        if (field.values->may_have_nulls()) field.values->null_flags()[row] = false;
    }
    ++skipped_;
    return false;
}

void RecordDecoder::check_header(std::span<const CsvField> record) const {
    if (statement_.options.header != CopyOptions::Header::kMatch) return;
    if (record.size() != fields_.size()) {
        fail(sqlstate::kBadCopyFileFormat, "wrong number of fields in header line: got {}, expected {}",
             record.size(), fields_.size());
    }
    for (std::size_t i = 0; i < record.size(); ++i) {
        const std::string& expected = statement_.table->columns[fields_[i].column].name;
        require_utf8(record[i].text);
        if (record[i].text == expected) continue;
        fail(sqlstate::kBadCopyFileFormat,
             "column name mismatch in header line field {}: got \"{}\", expected \"{}\"", i + 1,
             record[i].text, expected);
    }
}

void RecordDecoder::fail_on_line(const Error& error, std::uint64_t line, std::string_view column) const {
    throw Error(error.sqlstate(),
                fmt::format("{} (COPY {}, line {}{}{})", error.what(), statement_.table->name, line,
                            column.empty() ? "" : ", column ", column),
                {}, error.hint());
}

}  // namespace sortie::engine
