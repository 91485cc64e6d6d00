#include "formats/csv/csv_format.hpp"

#include "formats/csv/csv_printer.hpp"
#include "formats/csv/csv_rows.hpp"
#include "formats/csv/csv_typing.hpp"
#include "formats/text/text_table.hpp"
#include "formats/text/written_values.hpp"

namespace sortie::engine {
namespace {

class CsvDecoder final : public RowDecoder {
public:
    CsvDecoder(const TextTable& table, const CsvLayout& layout, std::span<const std::size_t> wanted,
               Context& context, ScanLog& log)
        : table_(table),
          wanted_(wanted),
          log_(log),
          rows_(layout, table.options, table.input->path(), context, &log) {}

    void start(Chunk& chunk) override { rows_.start(chunk); }

    void decode(std::span<Vector> columns, std::size_t& rows, std::size_t most,
                GenerationContext& arena) override {
        const bool has_short_cuts = !table_.options.null;
        for (std::span<const CsvField> fields; rows < most && !(fields = rows_.next()).empty(); ++rows) {
            const std::size_t row = rows;
            for (std::size_t i = 0; i < columns.size(); ++i) {
                const TextColumn& column = table_.fields[wanted_[i]];
                if (wanted_[i] >= fields.size()) {
                    columns[i].set_null(row);
                } else if (!has_short_cuts || !read_plain(fields[wanted_[i]].text, column, columns[i], row)) {
                    read_field(fields[wanted_[i]], column, columns[i], row, arena);
                }
            }
        }
    }

    std::optional<Record> bad_record() const override {
        const CsvParser& parser = rows_.parser();
        return parser.can_go_on() ? std::optional(Record{parser.line(), parser.place()}) : std::nullopt;
    }

private:
    static bool read_plain(std::string_view text, const TextColumn& column, Vector& out, std::size_t row) {
        if (text.empty()) return false;
        if (!column.type.is(TypeId::kText)) return column.read_plain(text, out, row);
        out.data<std::string_view>()[row] = text;
        return !is_space(text.front()) && !is_space(text.back()) && !column.is_open;
    }

    void read_field(const CsvField& field, const TextColumn& column, Vector& out, std::size_t row,
                    GenerationContext& arena) {
        const bool is_text = column.type.is(TypeId::kText);
        const std::string_view text = is_text ? text_of(field) : trim_spaces(field.text);
        const bool may_be_null = !is_text || !field.quoted;
        if (may_be_null && (text.empty() || text == table_.options.null)) return out.set_null(row);
        if (is_text) {
            out.data<std::string_view>()[row] = text;
            if (column.is_open && !has_doubted_ && (has_doubted_ = looks_like_data(text))) log_.doubt_types();
            return;
        }
        try {
            if (column.read(text, out, row)) return;
            if (is_missing_marker(text)) return out.set_null(row);
            column.read_misfit(text, out, row, arena, "read_csv");
        } catch (const Error& error) {
            column.fail_on_line(error, rows_.parser().line());
        }
    }

    const TextTable& table_;
    std::span<const std::size_t> wanted_;
    ScanLog& log_;
    CsvRows rows_;
    bool has_doubted_ = false;
};

class CsvTable final : public TextTable {
public:
    explicit CsvTable(const DescribeRequest& request)
        : TextTable(request), layout_(find_csv_layout(request)) {
        cut_ = layout_.dialect.cutter();
        skipped_lines_ = layout_.skipped_lines;
        std::vector<ColumnEvidence> evidence(layout_.names.size(), ColumnEvidence(options));
        CsvRows rows(layout_, options, input->path(), request.context, nullptr);
        sample(request, [&](Chunk& chunk) { return observe(chunk, rows, evidence); });

        for (; layout_.unnamed_tail > 0 && evidence[layout_.names.size() - 1].bytes == 0;
             --layout_.unnamed_tail) {
            layout_.names.pop_back();
            ++layout_.dropped_tail;
        }
        layout_.unnamed_tail = 0;
        fields = choose_csv_types(evidence, options, layout_);
        notices_ = layout_.notices;
        publish_fields();
    }

    std::unique_ptr<RowDecoder> make_decoder(std::span<const std::size_t> wanted, Context& context,
                                             ScanLog& log) const override {
        return std::make_unique<CsvDecoder>(*this, layout_, wanted, context, log);
    }

private:
    /// A bad row is left for the scan, which may never get that far.
    std::size_t observe(Chunk& chunk, CsvRows& rows, std::span<ColumnEvidence> evidence) const {
        rows.start(chunk);
        for (std::size_t count = 0;; ++count) {
            std::span<const CsvField> row;
            try {
                if ((row = rows.next()).empty()) return count;
            } catch (const Error& error) {
                if (!error.sqlstate().starts_with("22") || !rows.parser().can_go_on()) throw;
            }
            for (std::size_t i = 0; i < std::min(row.size(), evidence.size()); ++i) {
                const std::string_view text = trim_spaces(row[i].text);
                if (text != options.null) evidence[i].observe(text, rows.parser().line());
            }
        }
    }

    CsvLayout layout_;
};

}  // namespace

const FileFormat kCsvFormat{
    .name = "csv",
    .extensions = ".csv",
    .read_options =
        "delimiter quote escape header skip null decimal date_order encoding types all_text null_padding "
        "on_error",
    .write_options =
        "delimiter quote escape header null force_quote force_not_null force_null escape_formulas encoding",
    .is_binary = false,
    .recognizes = [](std::string_view, bool) { return true; },
    .describe = [](const DescribeRequest& request) -> std::unique_ptr<FileTable> {
        return std::make_unique<CsvTable>(request);
    },
    .make_writer = make_csv_writer};

}  // namespace sortie::engine
