#pragma once

#include "executor/expr/evaluator.hpp"
#include "formats/csv/csv_parser.hpp"
#include "planner/binder/statement.hpp"
#include "session/commands/packed_rows.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {

/// Turns the records of a COPY FROM into rows of its table. For one thread.
class RecordDecoder {
public:
    RecordDecoder(const statement::CopyFrom& statement, Environment& environment);

    void start(Chunk& chunk);
    /// Appends some more of the chunk's records, and the line of each. False once there are no more.
    bool decode(PackedRows& rows, Array<std::uint64_t>& lines);
    /// Whether the text format's end marker was met, after which nothing is data.
    bool met_end_marker() const { return met_end_marker_; }
    /// How many records ON_ERROR has left out since the last call.
    std::size_t take_skipped() { return std::exchange(skipped_, 0); }

    /// Throws the error again, saying where in the input it arose.
    [[noreturn]] void fail_on_line(const Error& error, std::uint64_t line,
                                   std::string_view column = {}) const;

private:
    struct FieldDecoder {
        std::size_t column;
        Vector* values;
        TextParser parse;
        /// Whether the NULL text means NULL when it is bare, and when it is quoted.
        std::array<bool, 2> may_be_null;
    };

    /// None at the end of the chunk or of the data.
    std::span<const CsvField> next_record();
    void change_line_end();
    void check_header(std::span<const CsvField> record) const;
    /// False if the record is left out.
    bool decode_record(std::span<const CsvField> record, std::size_t row);

    const statement::CopyFrom& statement_;
    const TimeZone& zone_;
    CsvParser parser_;
    GenerationContext arena_;
    Batch batch_;
    std::vector<FieldDecoder> fields_;
    /// The columns that the file leaves to their defaults.
    std::vector<std::size_t> omitted_;
    Evaluator defaults_;
    /// As CsvParser::line_end(), of the records so far.
    char line_end_ = 0;
    std::size_t skipped_ = 0;
    bool is_at_header_ = false;
    bool is_valid_utf8_ = false;
    bool met_end_marker_ = false;
};

CsvDialect dialect_of(const CopyOptions& options);

}  // namespace sortie::engine
