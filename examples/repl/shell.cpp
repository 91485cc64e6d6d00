#include "examples/repl/shell.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <utility>

#include "examples/repl/display_text.hpp"
#include "examples/repl/error_report.hpp"
#include "examples/repl/line_editor.hpp"
#include "examples/repl/table_printer.hpp"

namespace repl {
namespace {

std::atomic<sortie::Connection*> running_connection = nullptr;
std::atomic<bool> was_interrupted = false;

void interrupt(int) {
    was_interrupted = true;
    if (sortie::Connection* connection = running_connection) connection->cancel();
}

bool is_word(std::string_view line, std::string_view word) {
    return line.substr(0, line.find_last_not_of(" ;\r\n") + 1) == word;
}

}  // namespace

Shell::Shell(sortie::Connection connection, Preferences preferences)
    : connection_(std::move(connection)),
      preferences_(std::move(preferences)),
      standard_output_([this] { progress_.stop(); }),
      buffer_(preferences_.variables) {
    stops_on_error();  // refuses a bad value now
    if (isatty(STDERR_FILENO) != 0) connection_.on_progress([this](double done) { progress_.update(done); });
    connection_.on_notice([this](std::string_view severity, std::string_view message) {
        progress_.hide();
        std::fputs(fmt::format("{}:  {}\n", severity, without_controls(message)).c_str(), stderr);
    });
    connection_.on_copy_input([this](std::span<char> buffer) { return read_copy_data(buffer); });
    connection_.on_copy_output([this](std::string_view bytes) {
        copy_state_ = CopyState::kWriting;
        (results() << bytes).flush_if_full();
    });
    running_connection = &connection_;
    // Without SA_RESTART, so that Ctrl-C also ends a wait for input.
    struct sigaction action = {};
    action.sa_handler = interrupt;
    sigaction(SIGINT, &action, nullptr);
}

Shell::~Shell() { running_connection = nullptr; }

void Shell::run_argument(std::string_view text) {
    TextLines lines(text);
    run_lines(lines, true);
}

void Shell::run_file(const std::string& path) {
    const auto run = [&] {
        if (path == "-") return run_lines(standard_input_);
        const File file = open_file(path, "r");
        FileLines lines(file.get(), path);
        run_lines(lines);
    };
    if (attempt(run)) return;
    exit_status_ = 1;
    has_stopped_ = stops_on_error();
}

void Shell::run_terminal() {
    say(fmt::format("sortie {}\nType \\? for help, and \\q to quit.\n", sortie::version()));
    LineEditor editor(connection_, command_names());
    run_lines(editor);
    exit_status_ = 0;
}

void Shell::redirect_output(const std::string& path) {
    redirected_ = path.empty() ? std::nullopt : std::optional<Output>(path);
}

void Shell::run_lines(LineSource& source, bool is_argument) {
    LineSource* const outer = std::exchange(source_, &source);
    const bool is_interactive = source.is_interactive();
    for (bool is_at_end = false; !is_at_end && !has_stopped_;) {
        const std::string prompt = is_interactive ? fmt::format("sortie{}{}> ", buffer_.state(),
                                                                connection_.in_transaction() ? "*" : "")
                                                  : "";
        std::optional<std::string_view> line;
        bool went_well = attempt([&] { line = source.next_line(prompt); });
        is_at_end = !line;
        copy_source_ = is_argument ? &standard_input_ : &source;
        if (is_interactive && !line) {
            (standard_output_ << '\n').flush();
            buffer_.take();
            is_at_end = !was_interrupted;
        } else if (is_interactive && buffer_.empty() && (is_word(*line, "quit") || is_word(*line, "exit"))) {
            is_at_end = true;
        } else if (line) {
            went_well = run_line(is_interactive && buffer_.empty() && is_word(*line, "help") ? "\\?" : *line,
                                 is_argument);
        } else if (std::string last = buffer_.take(); went_well && !last.empty()) {
            went_well = attempt([&] { run_statement(std::move(last)); });
        }
        if (buffer_.empty()) source.end_entry();
        if (is_interactive) {
            // A script that \i ran may have stopped, but only \q ends the session.
            if (was_interrupted.exchange(false) || std::exchange(exit_status_, 0) != 0) has_stopped_ = false;
        } else if (!went_well || was_interrupted) {
            exit_status_ = is_argument ? 1 : 3;
            has_stopped_ = has_stopped_ || stops_on_error() || was_interrupted;
            is_at_end = is_at_end || is_argument;
        }
    }
    source_ = outer;
}

bool Shell::run_line(std::string_view line, bool is_argument) {
    const std::string own(line);  // COPY may read more lines from the same source
    bool went_well = true;
    for (line = own; !line.empty() && !has_stopped_ && !was_interrupted;) {
        const StatementBuffer::Stop stop = buffer_.scan(line);
        if (stop == StatementBuffer::Stop::kEndOfLine) break;
        const bool is_command = stop == StatementBuffer::Stop::kBackslash;
        if (attempt([&] { is_command ? run_command(line) : run_statement(buffer_.take()); })) continue;
        went_well = false;
        if (is_command || is_argument || stops_on_error()) break;
    }
    return went_well;
}

bool Shell::attempt(const std::function<void()>& action) {
    try {
        action();
        results().flush();
        standard_output_.flush();
        return true;
    } catch (const sortie::Error& error) {
        progress_.stop();
        results().discard();
        standard_output_.discard();
        const auto found = preferences_.variables.find("VERBOSITY");
        const std::string verbosity = found == preferences_.variables.end() ? "default" : found->second;
        std::string report = describe_error(error, sql_, verbosity);
        if (source_ != nullptr && !source_->path().empty() && verbosity != "terse" && verbosity != "sqlstate")
            report += fmt::format("CONTEXT:  {}, line {}\n", without_controls(source_->path()),
                                  source_->line_number());
        std::fputs(report.c_str(), stderr);
        return false;
    }
}

void Shell::run_statement(std::string sql) {
    sql_ = std::move(sql);
    copy_state_ = CopyState::kNone;
    progress_.start();
    const auto started = std::chrono::steady_clock::now();
    try {
        sortie::Result result = connection_.query(sql_);
        if (result.returns_rows()) {
            print_result(result);
        } else if (const std::string tag = result.command_tag();
                   !preferences_.quiet && !tag.empty() && copy_state_ != CopyState::kWriting) {
            results() << tag << '\n';
        }
    } catch (const sortie::Error&) {
        // What is left of a failed COPY's data must not be taken for statements.
        for (char skipped[4096]; copy_state_ == CopyState::kReading && !was_interrupted;)
            read_copy_data(skipped);
        throw;
    }
    const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - started;
    progress_.stop();
    if (preferences_.timing) standard_output_ << fmt::format("Time: {:.3f} ms\n", elapsed.count());
}

void Shell::print_result(sortie::Result& result) {
    TableLayout layout;
    for (const sortie::Column& column : result.columns())
        layout.headings.push_back({column.name, column.type >= sortie::SqlType::kSmallint &&
                                                    column.type <= sortie::SqlType::kNumeric});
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
    if (copy_state_ == CopyState::kNone) {
        copy_state_ = CopyState::kReading;
        unread_copy_data_ = {};
        if (copy_source_->is_interactive()) say("Enter the rows, and then \\. on a line by itself.");
    }
    std::size_t filled = 0;
    while (filled < buffer.size() && copy_state_ == CopyState::kReading) {
        if (unread_copy_data_.empty()) {
            const std::optional<std::string_view> line = copy_source_->next_line(">> ");
            if (was_interrupted) throw sortie::Error("57014", "canceling statement due to user request");
            const bool is_end = !line || line == "\\.\n" || line == "\\.\r\n" || line == "\\.";
            is_end ? void(copy_state_ = CopyState::kRead) : void(unread_copy_data_ = *line);
        }
        const std::size_t count = unread_copy_data_.copy(&buffer[filled], buffer.size() - filled);
        unread_copy_data_.remove_prefix(count);
        filled += count;
    }
    return filled;
}

void Shell::say(std::string_view line) {
    if (!preferences_.quiet) (standard_output_ << line << '\n').flush();
}

bool Shell::stops_on_error() const {
    const auto found = preferences_.variables.find("ON_ERROR_STOP");
    return found != preferences_.variables.end() &&
           (found->second.empty() || parse_switch(found->first, found->second));
}

}  // namespace repl
