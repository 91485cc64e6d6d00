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
#include "examples/repl/missing_features.hpp"

namespace repl {
namespace {

constexpr int kArgumentFailed = 1;
constexpr int kScriptFailed = 3;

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

Shell::Shell(sortie::Connection connection, std::optional<FileIdentity> database, Preferences preferences)
    : connection_(std::move(connection)),
      database_(database),
      preferences_(std::move(preferences)),
      standard_output_([this] { progress_.stop(); }) {
    if (isatty(STDERR_FILENO) != 0) connection_.on_progress([this](double done) { progress_.update(done); });
    connection_.on_notice([this](std::string_view severity, std::string_view message) {
        progress_.hide();
        std::fputs(fmt::format("{}:  {}\n", severity, without_controls(message)).c_str(), stderr);
    });
    connection_.on_copy_input([this](std::span<char> buffer) { return read_copy_data(buffer); });
    connection_.on_copy_output([this](std::string_view bytes) {
        copy_.state = Copy::State::kWriting;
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
    run_script(lines, true);
}

void Shell::run_file(const std::string& path) {
    const auto run = [&] {
        if (path == "-") return run_script(standard_input_);
        FileLines lines(path);
        run_script(lines);
    };
    if (attempt(run)) return;
    exit_status_ = kArgumentFailed;
    has_stopped_ = stops_on_error();
}

void Shell::run_terminal() {
    say(fmt::format("sortie {}\nType \\? for help, and \\q to quit.\n", sortie::version()));
    LineEditor editor(connection_, command_names());
    Input input{editor, StatementBuffer(preferences_.variables)};
    StatementBuffer& buffer = input.buffer;
    input_ = &input;
    while (!input.has_quit) {
        const std::optional<std::string_view> line =
            editor.next_line(fmt::format("sortie{}{}> ", input.branches.is_active() ? buffer.state() : '@',
                                         connection_.in_transaction() ? "*" : ""));
        if (!line) {  // Ctrl-C or Ctrl-D
            (standard_output_ << '\n').flush();
            buffer.take();
            input.skipped.take();
            if (!input.branches.empty()) input.branches.close();
            input.has_quit = !was_interrupted;
        } else if (buffer.empty() && (is_word(*line, "quit") || is_word(*line, "exit"))) {
            input.has_quit = true;
        } else {
            run_line(buffer.empty() && is_word(*line, "help") ? "\\?" : *line);
        }
        if (buffer.empty()) editor.end_entry();
        // Whatever stopped a statement or a script, the session goes on.
        was_interrupted = has_stopped_ = false;
        exit_status_ = 0;
    }
    input_ = nullptr;
}

void Shell::redirect_output(const std::string& path) {
    redirected_ = path.empty() ? std::nullopt : std::optional(open_output(path));
}

Output Shell::open_output(const std::string& path) const {
    if (database_ && identity_of(path) == database_)
        throw sortie::Error("55006",
                            fmt::format("cannot write to \"{}\": it is the database's own file", path));
    return Output(path);
}

void Shell::run_script(LineSource& lines, bool is_argument) {
    Input input{lines, StatementBuffer(preferences_.variables), is_argument};
    Input* const outer = std::exchange(input_, &input);
    while (!input.has_quit && !has_stopped_) {
        std::optional<std::string_view> line;
        bool went_well = attempt([&] { line = lines.next_line(""); });
        if (line) {
            went_well = run_line(*line);
        } else if (went_well) {
            went_well = attempt([&] { finish_script(); });
        }
        if (!went_well || was_interrupted) {
            exit_status_ = is_argument ? kArgumentFailed : kScriptFailed;
            if (was_interrupted || stops_on_error()) has_stopped_ = true;
            if (is_argument) break;
        }
        if (!line) break;
    }
    input_ = outer;
}

void Shell::finish_script() {
    std::string last = input_->buffer.take();
    if (!last.empty() && input_->branches.is_active())
        run_statement(std::move(last));  // it needs no semicolon
    if (input_->branches.empty()) return;
    results().flush();
    throw sortie::Error("42601", "reached EOF without finding closing \\endif(s)");
}

bool Shell::run_line(std::string_view line) {
    const std::string own(line);  // COPY may read more lines from the same source
    bool went_well = true;
    for (line = own; !line.empty() && !input_->has_quit && !has_stopped_ && !was_interrupted;) {
        const bool is_active = input_->branches.is_active();
        const StatementBuffer::Stop stop = (is_active ? input_->buffer : input_->skipped).scan(line);
        if (stop == StatementBuffer::Stop::kEndOfLine) break;
        const bool is_command = stop == StatementBuffer::Stop::kBackslash;
        if (!is_command && !is_active) {
            skip_statement(input_->skipped.take());
            continue;
        }
        if (attempt([&] { is_command ? run_command(line) : run_statement(input_->buffer.take()); })) continue;
        went_well = false;
        if (is_command || input_->is_argument || stops_on_error()) break;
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
        report_error(error);
        if (dynamic_cast<const MissingFeature*>(&error) != nullptr) has_stopped_ = true;
        return false;
    }
}

void Shell::report_error(const sortie::Error& error) const {
    const auto found = preferences_.variables.find("VERBOSITY");
    const std::string verbosity = found == preferences_.variables.end() ? "" : found->second;
    const std::string path = input_ == nullptr ? "" : input_->lines.path();
    const std::string place =
        path.empty() ? "" : fmt::format("{}, line {}", path, input_->lines.line_number());
    std::fputs(describe_error(error, sql_, verbosity, place).c_str(), stderr);
}

void Shell::say(std::string_view line) {
    if (!preferences_.quiet) (standard_output_ << line << '\n').flush();
}

bool Shell::is_interrupted() { return was_interrupted; }

}  // namespace repl
