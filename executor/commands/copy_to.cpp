#include "executor/commands/copy_to.hpp"

#include "executor/nodes/execution.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kCopyWriteBytes = 128 * kKiB;  // few system calls, and still in the processor's cache

/// Writes records in CSV or in PostgreSQL's text format. A value is printed straight into the output,
/// and moved only if it turns out to need quotes or escapes.
class RecordFormatter {
public:
    RecordFormatter(const statement::CopyOptions& options, std::size_t columns, Context& context)
        : out(&context), options_(options), columns_(columns), raw_(&context) {
        const std::string specials =
            options.csv ? std::string{'\n', '\r', options.quote} : std::string(kControls);
        for (const char c : specials + options.delimiter) is_special_[static_cast<unsigned char>(c)] = true;
    }

    void add_header(std::span<const std::string> names) {
        for (std::size_t i = 0; i < columns_; ++i) {
            if (i > 0) out += options_.delimiter;
            const std::size_t start = out.size();
            out += names[i];
            protect(start, true, false);
        }
        out += '\n';
    }

    void add_row(std::span<const Vector* const> columns, std::size_t row) {
        for (std::size_t i = 0; i < columns_; ++i) {
            if (i > 0) out += options_.delimiter;
            if (columns[i]->is_null(row)) {
                out += options_.null;
                continue;
            }
            const std::size_t start = out.size();
            append_text(out, *columns[i], row);
            protect(start, columns[i]->type().is(TypeId::kText), options_.force_quote[i]);
        }
        out += '\n';
    }

    std::pmr::string out;

private:
    static constexpr std::string_view kControls = "\b\f\n\r\t\v\\";
    static constexpr std::string_view kControlLetters = "bfnrtv\\";
    static constexpr std::string_view kFormulaStarts = "=+-@\t\r";

    bool is_special(char c) const { return is_special_[static_cast<unsigned char>(c)]; }

    /// Makes the value that begins at `start` read back as itself.
    void protect(std::size_t start, bool is_text, bool force_quote) {
        if (options_.escape_formulas && is_text &&
            kFormulaStarts.find(out[start]) != std::string_view::npos) {
            out.insert(start, 1, '\'');
        }
        const std::string_view value = std::string_view(out).substr(start);
        bool is_plain = true;
        for (const char c : value) is_plain &= !is_special(c);
        // Alone on a line, \. would end the data.
        if (options_.csv && (force_quote || value == options_.null || (columns_ == 1 && value == "\\.")))
            is_plain = false;
        if (is_plain) return;

        raw_ = value;
        out.resize(start);
        options_.csv ? add_quoted() : add_escaped();
    }

    void add_quoted() {
        out += options_.quote;
        for (const char c : raw_) {
            if (c == options_.quote || c == options_.escape) out += options_.escape;
            out += c;
        }
        out += options_.quote;
    }

    void add_escaped() {
        for (const char c : raw_) {
            const std::size_t control = is_special(c) ? kControls.find(c) : std::string_view::npos;
            if (is_special(c)) out += '\\';
            out += control == std::string_view::npos ? c : kControlLetters[control];
        }
    }

    const statement::CopyOptions& options_;
    std::size_t columns_;
    std::array<bool, 256> is_special_{};
    std::pmr::string raw_;
};

}  // namespace

std::uint64_t copy_rows_out(const statement::CopyTo& statement, const Snapshot& snapshot,
                            StatementScope& scope) {
    if (!statement.path && !scope.handlers->copy_output) {
        fail(sqlstate::kObjectNotInPrerequisiteState, "COPY TO STDOUT needs a handler: see on_copy_output");
    }
    Execution execution(statement.select.query, scope.resources(snapshot));
    const std::unique_ptr<File> file =
        statement.path ? scope.files.open(*statement.path, OpenMode::kReplace) : nullptr;
    RecordFormatter records(statement.options, statement.select.names.size(), scope.memory);
    const auto flush = [&] {
        if (file) {
            file->write(File::kNext, std::as_bytes(std::span(records.out)));
        } else if (!records.out.empty()) {
            scope.handlers->copy_output(records.out);
        }
        records.out.clear();
    };

    if (statement.options.header != statement::CopyOptions::Header::kNone)
        records.add_header(statement.select.names);
    std::uint64_t count = 0;
    while (Batch* batch = execution.next()) {
        count += batch->size();
        const std::span<const Vector* const> columns = batch->columns();
        for (std::size_t row = 0; row < batch->size(); ++row) {
            records.add_row(columns, row);
            if (records.out.size() >= kCopyWriteBytes) flush();
        }
    }
    flush();
    if (file) file->publish();
    return count;
}

}  // namespace sortie::engine
