#include "formats/csv/csv_format.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "formats/bytes/encoding.hpp"
#include "formats/csv/csv_printer.hpp"
#include "formats/csv/csv_typing.hpp"
#include "formats/csv/plain_digits.hpp"
#include "formats/csv/shared_chunks.hpp"
#include "memory/generation_context.hpp"
#include "types/ascii.hpp"
#include "types/batch_size.hpp"
#include "types/failure.hpp"
#include "types/identifier.hpp"
#include "types/text_form.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kSourceChunkBytes = 128 * kKiB;  // about a batch of rows, which stays in the cache

class CsvSource final : public FileTable {
public:
    explicit CsvSource(const DescribeRequest& request)
        : input(request.input),
          options(request.options),
          layout(find_csv_layout(*input, options, request.context)) {
        choose_csv_types(layout, *input, options, request.context);
        for (CsvColumn& column : layout.columns) {
            column.zone = options.zone;
            columns.push_back({column.name, column.type, column.average_length});
        }
        estimated_rows = layout.estimated_rows;
        work_bytes = static_cast<double>(input->size());
    }

    std::unique_ptr<RowStream> open(const ReadRequest& request) const override;

    const std::shared_ptr<InputFile> input;
    const ReadOptions& options;
    CsvLayout layout;
};

/// One pass over the file. Its streams, perhaps on several threads, take chunks from it in turn.
struct CsvPass {
    CsvPass(const CsvSource& file, const ReadRequest& request)
        : source(file),
          log(request.log),
          chunks(decoded_to_utf8(file.input->read_through(request.context, request.interrupt).source,
                                 file.options.encoding),
                 file.layout.dialect, request.context, kSourceChunkBytes) {}

    void skip_blank_row(std::uint64_t line) {
        log.add("blank",
                {source.input->path(), line, fmt::format("skipped blank rows, the first on line {}", line)});
    }

    const CsvSource& source;
    ScanLog& log;
    SharedChunks chunks;
};

class CsvStream final : public RowStream {
public:
    CsvStream(std::shared_ptr<CsvPass> pass, std::span<const std::size_t> wanted, Context& context)
        : pass_(std::move(pass)),
          source_(pass_->source),
          layout_(source_.layout),
          wanted_(wanted.begin(), wanted.end()),
          context_(context),
          chunk_(context),
          parser_(layout_.dialect, context),
          arena_(&context) {}

    std::unique_ptr<RowStream> share() override {
        return std::make_unique<CsvStream>(pass_, wanted_, context_);
    }

    std::optional<std::size_t> take_morsel(std::size_t /*rows*/) override {
        taken_ = pass_->chunks.take(chunk_);
        return taken_ ? std::optional(taken_->number) : std::nullopt;
    }

    std::size_t next(std::span<Vector> columns) override {
        if (taken_) start_chunk(std::exchange(taken_, std::nullopt)->first_line());
        const std::size_t most = rows_per_batch(columns.size());
        for (Vector& column : columns) column.reset(most);
        arena_.reset();
        std::size_t rows = 0;
        while (rows < most) {
            const std::span<const CsvField> fields = parser_.next();
            if (fields.empty()) break;
            if (parser_.line() < layout_.first_data_line) continue;
            if (is_blank_record(fields)) {
                pass_->skip_blank_row(parser_.line());
                continue;
            }
            if (fields.size() != layout_.columns.size()) check_ragged(fields);
            for (std::size_t i = 0; i < columns.size(); ++i) {
                const CsvColumn& column = layout_.columns[wanted_[i]];
                if (wanted_[i] >= fields.size()) {
                    columns[i].set_null(rows);
                } else if (!read_plain_field(fields[wanted_[i]].text, column, columns[i], rows)) {
                    read_field(fields[wanted_[i]], column, columns[i], rows);
                }
            }
            ++rows;
        }
        return rows;
    }

    std::optional<double> progress() const override {
        if (source_.input->size() == 0) return {};
        return std::min(
            static_cast<double>(pass_->chunks.bytes_read()) / static_cast<double>(source_.input->size()),
            1.0);
    }

private:
    void start_chunk(std::uint64_t line) {
        require_utf8_lines({chunk_.data(), chunk_.size()}, line);
        parser_.start(chunk_, line);
    }

    /// Delimiters at the end of a line are harmless.
    void check_ragged(std::span<const CsvField> fields) const {
        const std::size_t width = layout_.columns.size();
        const bool is_short = fields.size() < width;
        const auto is_empty = [](const CsvField& field) { return text_of(field).empty(); };
        if (is_short ? source_.options.null_padding : std::ranges::all_of(fields.subspan(width), is_empty))
            return;
        throw Error(sqlstate::kBadCopyFileFormat,
                    fmt::format("line {} has {} field{}, but the table has {} column{}", parser_.line(),
                                fields.size(), fields.size() == 1 ? "" : "s", width, width == 1 ? "" : "s"),
                    {},
                    is_short
                        ? "To read the missing values as NULL, give read_csv the option null_padding => true."
                        : "A value that holds the delimiter needs quotes. For a title or another delimiter, "
                          "read_csv has the options skip and delimiter.");
    }

    /// A short cut for values that need no trimming and can be read in only one way.
    bool read_plain_field(std::string_view text, const CsvColumn& column, Vector& out,
                          std::size_t row) const {
        if (text.empty() || column.is_declared || source_.options.null) return false;
        switch (column.type.id) {
            case TypeId::kBigint: return read_plain_integer(text, out.data<std::int64_t>()[row]);
            case TypeId::kNumeric:
                return column.decimal_mark &&
                       read_plain_decimal(text, *column.decimal_mark, out.data<Numeric>()[row]);
            case TypeId::kText:
                out.data<std::string_view>()[row] = text;
                return !is_space(text.front()) && !is_space(text.back());
            default: return false;
        }
    }

    void read_field(const CsvField& field, const CsvColumn& column, Vector& out, std::size_t row) {
        const bool is_text = column.type.is(TypeId::kText);
        const std::string_view text = is_text ? text_of(field) : trim_spaces(field.text);
        const bool may_be_null = !is_text || !field.quoted;
        if (may_be_null && (text.empty() || text == source_.options.null)) return out.set_null(row);
        if (is_text && !column.is_declared) {
            out.data<std::string_view>()[row] = text;
            return;
        }
        try {
            if (read_csv_value(text, column, out, row)) return;
            if (!is_text && is_missing_marker(text)) return out.set_null(row);
            if (!column.is_declared) fail_misfit(text, column);
            text_parser(column.type)(text, out, row, arena_, column.zone);
        } catch (const Error& error) {
            throw Error(error.sqlstate(),
                        fmt::format("line {}, column \"{}\": {}", parser_.line(), column.name, error.what()),
                        {}, error.hint());
        }
    }

    [[noreturn]] static void fail_misfit(std::string_view text, const CsvColumn& column) {
        constexpr std::size_t kMostShown = 60;
        const std::optional<WrittenTime> time =
            is_datetime(column.type) ? read_csv_time(text, column.date_order.value_or(DateOrder::kMonthFirst))
                                     : std::nullopt;
        const char* wider =
            time ? (time->zone ? "timestamptz" : "timestamp")
            : is_number(column.type) && read_csv_float(text, column.decimal_mark.value_or('.')) ? "numeric"
                                                                                                : "text";
        throw Error(sqlstate::kInvalidTextRepresentation,
                    fmt::format("\"{}\" does not fit the type {}, which the first rows suggested",
                                text.substr(0, character_offset(text, kMostShown)), type_name(column.type)),
                    {},
                    fmt::format("Give read_csv the option types => '{} {}', or all_text => true.",
                                quote_identifier(column.name), wider));
    }

    std::shared_ptr<CsvPass> pass_;
    const CsvSource& source_;
    const CsvLayout& layout_;
    std::vector<std::size_t> wanted_;
    Context& context_;
    Array<char> chunk_;
    /// Until it is started.
    std::optional<SharedChunks::Taken> taken_;
    CsvParser parser_;
    GenerationContext arena_;
};

std::unique_ptr<RowStream> CsvSource::open(const ReadRequest& request) const {
    for (const std::string& text : layout.notices) request.log.add(text, {input->path(), 0, text});
    return std::make_unique<CsvStream>(std::make_shared<CsvPass>(*this, request), request.wanted,
                                       request.context);
}

}  // namespace

const FileFormat kCsvFormat{
    .name = "csv",
    .extensions = ".csv",
    .read_options =
        "delimiter quote escape header skip null decimal date_order encoding types all_text null_padding",
    .write_options =
        "delimiter quote escape header null force_quote force_not_null force_null escape_formulas encoding",
    .is_binary = false,
    .recognizes = [](std::string_view, bool) { return true; },
    .describe = [](const DescribeRequest& request) -> std::unique_ptr<FileTable> {
        return std::make_unique<CsvSource>(request);
    },
    .make_writer = make_csv_writer};

}  // namespace sortie::engine
