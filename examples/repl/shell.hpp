#pragma once

#include <optional>
#include <sortie/sortie.hpp>
#include <span>
#include <string>
#include <vector>

#include "examples/repl/branches.hpp"
#include "examples/repl/line_source.hpp"
#include "examples/repl/output.hpp"
#include "examples/repl/print_options.hpp"
#include "examples/repl/progress_bar.hpp"
#include "examples/repl/statement_buffer.hpp"

namespace repl {

struct TableLayout;

struct Preferences {
    PrintOptions print;
    Variables variables = {{"AUTOCOMMIT", "on"}, {"ON_ERROR_STOP", "off"}};
    bool quiet = false;
    bool timing = false;
};

/// Runs statements and backslash commands on one connection. It handles SIGINT: make only one.
class Shell {
public:
    /// No output may go to the `database` file.
    Shell(sortie::Connection connection, std::optional<FileIdentity> database, Preferences preferences);
    Shell(const Shell&) = delete;
    ~Shell();

    /// Stops at its first failure.
    void run_argument(std::string_view text);
    /// "-" is standard input.
    void run_file(const std::string& path);
    void run_terminal();
    /// An empty path means standard output.
    void redirect_output(const std::string& path);

    /// After Ctrl-C in a script, a failure under ON_ERROR_STOP, or a MissingFeature.
    bool has_stopped() const { return has_stopped_; }
    /// As psql's: 1 if an argument failed, 3 if a script did.
    int exit_status() const { return exit_status_; }

private:
    /// The terminal, script or argument being run. One that \i starts lies on top of its caller's.
    struct Input {
        LineSource& lines;
        StatementBuffer buffer;
        /// A -c stops at its first failure, and its COPY data is on standard input.
        bool is_argument = false;
        bool has_quit = false;
        Branches branches = {};
        /// Takes the text of a branch that is not run, which may lie in the middle of a statement.
        StatementBuffer skipped = buffer;
    };

    struct Command;
    /// One call of a backslash command.
    struct Call {
        std::string_view name;
        std::vector<std::string> arguments;
        /// For commands that take SQL: the rest of the line as it stands.
        std::string_view rest;

        const std::string* argument(std::size_t i) const {
            return i < arguments.size() ? &arguments[i] : nullptr;
        }
        /// Throws sortie::Error if there is none.
        const std::string& first_argument() const;
    };

    // shell.cpp
    void run_script(LineSource& lines, bool is_argument = false);
    void finish_script();
    /// Returns whether all went well.
    bool run_line(std::string_view line);
    /// Reports what `action` throws, and returns whether all went well.
    bool attempt(const std::function<void()>& action);
    void report_error(const sortie::Error& error) const;
    void say(std::string_view line);
    bool stops_on_error() const { return is_on(preferences_.variables, "ON_ERROR_STOP"); }
    static bool is_interrupted();
    Output open_output(const std::string& path) const;
    Output& results() { return redirected_ ? *redirected_ : standard_output_; }

    // statements.cpp
    /// COPY FROM STDIN reads `copy_source` if there is one, and otherwise where the input has its data.
    /// `take_rows` stands in for printing them.
    void run_statement(std::string sql, LineSource* copy_source = nullptr,
                       const std::function<void(sortie::Result&)>& take_rows = {});
    /// For one in a branch that is not run.
    void skip_statement(std::string_view sql);
    void begin_unless_autocommit();
    void record_outcome(const std::string& sqlstate, std::uint64_t rows);
    void skip_unread_copy_data();
    void print_result(sortie::Result& result);
    void print_rows(sortie::Result& result, const TableLayout& layout);
    std::size_t read_copy_data(std::span<char> buffer);

    // commands.cpp
    static std::span<const Command> commands();
    static std::vector<std::string> command_names();
    void run_command(std::string_view& line);
    void copy(const Call& call);
    void describe_relations(const Call& call);
    void explain_to_page(const Call& call);
    void dump(const Call& call);
    void print_help(const Call& call);

    // script_commands.cpp
    bool run_branch_command(std::string_view name, std::string_view& line);
    void include_file(const Call& call);
    void set_variable(const Call& call);
    void unset_variable(const Call& call);
    void set_from_row(const Call& call);
    void restrict_commands(const Call& call);
    /// The statement typed so far, or else the last one.
    std::string take_statement();

    sortie::Connection connection_;
    std::optional<FileIdentity> database_;
    Preferences preferences_;
    ProgressBar progress_;
    Output standard_output_;
    std::optional<Output> redirected_;
    FileLines standard_input_;
    Input* input_ = nullptr;
    std::size_t include_depth_ = 0;
    /// The last statement, for errors and for \g.
    std::string sql_;
    /// While there is one, no command runs but \unrestrict.
    std::optional<std::string> restriction_key_;
    bool has_stopped_ = false;
    int exit_status_ = 0;

    /// Of the running statement, if it is a COPY through the shell.
    struct Copy {
        enum class State : std::uint8_t { kNone, kReading, kRead, kWriting } state = State::kNone;
        LineSource* source = nullptr;
        std::string_view unread;
    } copy_;
};

}  // namespace repl
