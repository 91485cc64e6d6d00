// Running one SQL statement: its transaction, its rows and its COPY data.

#include <fmt/format.h>

#include "examples/repl/shell.hpp"
#include "examples/repl/table_printer.hpp"

namespace repl {
namespace {

Heading heading_of(const sortie::Column& column, bool opens_arrays) {
    const std::string type = column.type_name.substr(0, column.type_name.find_first_of("(["));
    const bool is_array = column.type_name.ends_with("[]");
    if (is_array && !opens_arrays) return {column.name};
    const bool is_number = type.ends_with("int") || type == "integer" || type == "real" ||
                           type == "numeric" || type == "double precision";
    return {column.name, is_number, type == "boolean", type == "json" || type == "jsonb", is_array};
}

}  // namespace

void Shell::run_statement(std::string sql, LineSource* copy_source,
                          const std::function<void(sortie::Result&)>& take_rows) {
    sql_ = std::move(sql);
    if (copy_source == nullptr) copy_source = input_->is_argument ? &standard_input_ : &input_->lines;
    copy_ = {.source = copy_source};
    progress_.start();
    const auto started = std::chrono::steady_clock::now();
    try {
        begin_unless_autocommit();
        sortie::Result result = connection_.query(sql_);
        if (result.returns_rows()) {
            take_rows ? take_rows(result) : print_result(result);
            const std::string tag = result.command_tag();
            const bool has_written =
                tag.starts_with("INSERT") || tag.starts_with("UPDATE") || tag.starts_with("DELETE");
            if (has_written && !preferences_.quiet && !take_rows) results() << tag << '\n';
        } else if (const std::string tag = result.command_tag();
                   !preferences_.quiet && !tag.empty() && copy_.state != Copy::State::kWriting) {
            results() << tag << '\n';
        }
        record_outcome("00000", result.row_count());
        if (copy_.state == Copy::State::kReading) skip_unread_copy_data();
    } catch (const sortie::Error& error) {
        record_outcome(error.sqlstate(), 0);
        preferences_.variables["LAST_ERROR_SQLSTATE"] = error.sqlstate();
        preferences_.variables["LAST_ERROR_MESSAGE"] = error.what();
        skip_unread_copy_data();
        throw;
    }
    const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - started;
    progress_.stop();
    if (preferences_.timing) standard_output_ << fmt::format("Time: {:.3f} ms\n", elapsed.count());
}

void Shell::skip_statement(std::string_view sql) {
    const bool holds_its_data = !input_->is_argument && !input_->lines.is_interactive();
    if (holds_its_data && StatementBuffer::outline_of(sql).copies_from_input())
        input_->lines.skip_copy_data();
}

void Shell::begin_unless_autocommit() {
    if (!is_on(preferences_.variables, "AUTOCOMMIT") && !connection_.in_transaction() &&
        StatementBuffer::outline_of(sql_).needs_transaction()) {
        connection_.execute("BEGIN");
    }
}

void Shell::record_outcome(const std::string& sqlstate, std::uint64_t rows) {
    Variables& variables = preferences_.variables;
    variables["ERROR"] = sqlstate == "00000" ? "false" : "true";
    variables["SQLSTATE"] = sqlstate;
    variables["ROW_COUNT"] = std::to_string(rows);
}

void Shell::skip_unread_copy_data() {
    // A script has its data whatever became of the COPY. A person starts to type only when asked.
    const bool has_unread_data = copy_.state == Copy::State::kReading ||
                                 (copy_.state == Copy::State::kNone && !copy_.source->is_interactive() &&
                                  StatementBuffer::outline_of(sql_).copies_from_input());
    if (has_unread_data && !is_interrupted()) copy_.source->skip_copy_data();
}

void Shell::print_result(sortie::Result& result) {
    TableLayout layout;
    for (const sortie::Column& column : result.columns())
        layout.headings.push_back(
            heading_of(column, preferences_.print.format == PrintOptions::Format::kJson));
    const auto print = [&] { print_rows(result, layout); };
    preferences_.print.pager && input_->lines.is_interactive() ? results().page(print) : print();
}

void Shell::print_rows(sortie::Result& result, const TableLayout& layout) {
    const std::unique_ptr<TablePrinter> printer = make_printer(layout, preferences_.print, results());
    std::vector<std::string_view> cells(layout.headings.size());
    for (const sortie::Row& row : result) {
        for (std::size_t i = 0; i < cells.size(); ++i)
            cells[i] =
                row.is_null(i) ? std::string_view(preferences_.print.null) : row.get<std::string_view>(i);
        printer->add_row(cells);
    }
    printer->finish();
}

std::size_t Shell::read_copy_data(std::span<char> buffer) {
    if (copy_.state == Copy::State::kNone) {
        copy_.state = Copy::State::kReading;
        if (copy_.source->is_interactive()) say("Enter the rows, and then \\. on a line by itself.");
    }
    std::size_t filled = 0;
    while (filled < buffer.size() && copy_.state == Copy::State::kReading) {
        if (copy_.unread.empty()) {
            const std::optional<std::string_view> line = copy_.source->next_copy_line();
            if (is_interrupted()) throw sortie::Error("57014", "canceling statement due to user request");
            if (!line) copy_.state = Copy::State::kRead;
            copy_.unread = line.value_or("");
        }
        const std::size_t count = copy_.unread.copy(&buffer[filled], buffer.size() - filled);
        copy_.unread.remove_prefix(count);
        filled += count;
    }
    return filled;
}

}  // namespace repl
