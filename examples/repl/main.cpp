// The sortie shell. It uses the public API alone.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>

#include "examples/repl/command_line.hpp"
#include "examples/repl/error_report.hpp"

namespace repl {
namespace {

constexpr int kFatalError = 1;
constexpr int kCannotOpenDatabase = 2;

int run_shell(CommandLine line, sortie::Database& database) {
    Shell shell(database.connect(), identity_of(line.database), std::move(line.preferences));
    shell.redirect_output(line.output);
    if (line.actions.empty()) isatty(STDIN_FILENO) != 0 ? shell.run_terminal() : shell.run_file("-");
    for (const CommandLine::Action& action : line.actions) {
        if (shell.has_stopped()) break;
        action.is_file ? shell.run_file(action.text) : shell.run_argument(action.text);
    }
    return shell.exit_status();
}

}  // namespace
}  // namespace repl

int main(int argc, char** argv) {
    std::signal(SIGPIPE, SIG_DFL);  // a closed pipe ends us quietly, whatever our parent chose
    std::signal(SIGXFSZ, SIG_IGN);  // output past the limit on a file's size is an error like any other
    repl::occupy_standard_descriptors();
    int status_on_error = repl::kFatalError;
    try {
        std::optional<repl::CommandLine> line = repl::parse_command_line(argc, argv);
        if (!line) return 0;
        status_on_error = repl::kCannotOpenDatabase;
        sortie::Database database(line->database, line->options);
        status_on_error = repl::kFatalError;
        return repl::run_shell(std::move(*line), database);
    } catch (const repl::PagerLeft&) {
        return 0;
    } catch (const sortie::Error& error) {
        std::fputs(repl::describe_error(error).c_str(), stderr);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "ERROR:  %s\n", error.what());
    }
    return status_on_error;
}
