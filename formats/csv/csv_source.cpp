#include "formats/csv/csv_source.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "formats/csv/csv_typing.hpp"
#include "formats/csv/encoding.hpp"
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

/// Names the file in a fault of its content.
[[noreturn]] void fail_in_file(const Error& error, const std::string& path) {
    if (!error.sqlstate().starts_with("22") && !error.sqlstate().starts_with("54")) throw Error(error);
    throw Error(error.sqlstate(), fmt::format("{}: {}", path, error.what()), {}, error.hint());
}

class CsvSource final : public RowSource {
public:
    CsvSource(std::shared_ptr<CsvInput> file, CsvOptions chosen, NoticeHandler notice, Context& context)
        : input(std::move(file)),
          options(std::move(chosen)),
          layout(find_csv_layout(*input, options, context)),
          notice_(std::move(notice)) {
        choose_csv_types(layout, *input, options, context);
        for (CsvColumn& column : layout.columns) column.zone = options.zone;
    }

    std::string name() const override { return "read_csv"; }
    std::vector<Column> columns() const override {
        std::vector<Column> all;
        all.reserve(layout.columns.size());
        for (const CsvColumn& column : layout.columns)
            all.push_back({column.name, column.type, column.average_length});
        return all;
    }
    std::optional<double> estimate_rows(std::span<const Value>) const override {
        return layout.estimated_rows;
    }
    std::optional<double> divisible_bytes(std::span<const Value>) const override {
        return input->size() > 0 ? std::optional(static_cast<double>(input->size())) : std::nullopt;
    }
    std::unique_ptr<RowStream> open(std::span<const Value>, std::span<const std::size_t> wanted,
                                    Context& context) const override;

    void report_blank_row(std::uint64_t line) const {
        if (!has_reported_blanks_.exchange(true))
            notify(fmt::format("skipped blank rows, the first on line {}", line));
    }

    const std::shared_ptr<CsvInput> input;
    const CsvOptions options;
    CsvLayout layout;

private:
    void notify(const std::string& text) const {
        if (notice_) notice_(fmt::format("{}: {}", input->path(), text));
    }

    NoticeHandler notice_;
    mutable std::atomic<bool> has_reported_layout_ = false;
    mutable std::atomic<bool> has_reported_blanks_ = false;
};

/// One pass over the file. Its streams, perhaps on several threads, take chunks from it in turn.
class CsvPass {
public:
    CsvPass(const CsvSource& file, Context& context)
        : source(file),
          chunks(decoded_to_utf8(file.input->read_through(), file.options.encoding), file.layout.dialect,
                 context, kSourceChunkBytes) {}
    CsvPass(const CsvPass&) = delete;

    // Notices belong on the statement's thread, which is the one that destroys a shared pass.
    ~CsvPass() {
        try {
            if (first_blank_line_ && std::uncaught_exceptions() == 0)
                source.report_blank_row(*first_blank_line_);
        } catch (...) {
            // The handler's failure can no longer fail the statement.
        }
    }

    void skip_blank_row(std::uint64_t line) {
        if (!is_shared) return source.report_blank_row(line);
        const std::lock_guard lock(mutex_);
        first_blank_line_ = std::min(first_blank_line_.value_or(line), line);
    }

    const CsvSource& source;
    SharedChunks chunks;
    bool is_shared = false;

private:
    std::mutex mutex_;
    std::optional<std::uint64_t> first_blank_line_;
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
        pass_->is_shared = true;
        return std::make_unique<CsvStream>(pass_, wanted_, context_);
    }

    std::optional<std::size_t> take_morsel(std::size_t /*rows*/) override {
        taken_ = pass_->chunks.take(chunk_);
        return taken_ ? std::optional(taken_->number) : std::nullopt;
    }

    std::size_t next(std::span<Vector> columns) override try {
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
    } catch (const Error& error) {
        fail_in_file(error, source_.input->path());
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

std::unique_ptr<RowStream> CsvSource::open(std::span<const Value>, std::span<const std::size_t> wanted,
                                           Context& context) const {
    if (!has_reported_layout_.exchange(true))
        std::ranges::for_each(layout.notices, [&](const std::string& text) { notify(text); });
    return std::make_unique<CsvStream>(std::make_shared<CsvPass>(*this, context), wanted, context);
}

}  // namespace

std::shared_ptr<const RowSource> open_csv_source(std::shared_ptr<CsvInput> input, CsvOptions options,
                                                 NoticeHandler notice, Context& context) {
    const std::string path = input->path();
    try {
        return std::make_shared<CsvSource>(std::move(input), std::move(options), std::move(notice), context);
    } catch (const Error& error) {
        fail_in_file(error, path);
    }
}

}  // namespace sortie::engine
