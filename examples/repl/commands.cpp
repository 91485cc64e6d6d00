// The backslash commands.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "examples/repl/command_arguments.hpp"
#include "examples/repl/describe.hpp"
#include "examples/repl/missing_features.hpp"
#include "examples/repl/plan_page.hpp"
#include "examples/repl/shell.hpp"
#include "examples/repl/sql_text.hpp"

namespace repl {
namespace {

[[noreturn]] void fail_missing_argument(std::string_view command) {
    throw sortie::Error("42601", fmt::format("\\{}: missing required argument", command));
}

std::string_view take_command_name(std::string_view& line) {
    constexpr std::pair<std::string_view, std::string_view> kLongNames[] = {
        {"include", "i"}, {"include_relative", "ir"}, {"out", "o"}, {"quit", "q"}, {"reset", "r"}};
    std::string_view name = line.substr(0, line.starts_with(';') ? 1 : line.find_first_of(" \t\r\n\\;"));
    line.remove_prefix(name.size() + line.substr(name.size()).starts_with(';'));
    if (name.starts_with('d') && name.ends_with('+')) name.remove_suffix(1);
    for (const auto& [long_name, short_name] : kLongNames) {
        if (name == long_name) return short_name;
    }
    return name;
}

}  // namespace

const std::string& Shell::Call::first_argument() const {
    if (arguments.empty()) fail_missing_argument(name);
    return arguments.front();
}

struct Shell::Command {
    std::string_view name;
    std::string_view usage;
    std::string_view help;
    /// Null for \if, which is heeded even in a branch that is not run.
    std::function<void(Shell&, const Call&)> run;
    /// If so, the whole line is its own.
    bool takes_sql = false;
};

std::span<const Shell::Command> Shell::commands() {
    const auto print_switch = [](Shell& shell, const Call& call) {
        shell.say(shell.preferences_.print.set(call.name, call.argument(0)));
    };
    static const Command all[] = {
        {"d", "[PATTERN]", "list tables and views, or describe those that match, or a 'file'",
         &Shell::describe_relations},
        {"dt", "[PATTERN]", "list tables", &Shell::describe_relations},
        {"dv", "[PATTERN]", "list views", &Shell::describe_relations},
        {"di", "[PATTERN]", "list indexes", &Shell::describe_relations},
        {"copy", "...", "COPY, on one line; the file's name needs no quotes", &Shell::copy, true},
        {"explain", "FILE QUERY", "run the query, and draw its plan in an HTML file", &Shell::explain_to_page,
         true},
        {"dump", "[FILE]", "write SQL that restores the database, here or in PostgreSQL", &Shell::dump},
        {"i", "FILE", "run a script", &Shell::include_file},
        {"ir", "FILE", "run a script whose path is relative to the current one", &Shell::include_file},
        {"o", "[FILE]", "send results to a file, or back to standard output",
         [](Shell& shell, const Call& call) {
             shell.redirect_output(call.arguments.empty() ? "" : call.arguments[0]);
         }},
        {"echo", "[-n] [TEXT]", "print the text; -n leaves the line open",
         [](Shell& shell, const Call& call) {
             const bool stays_on_line = !call.arguments.empty() && call.arguments.front() == "-n";
             const auto words = std::span(call.arguments).subspan(stays_on_line ? 1 : 0);
             shell.standard_output_ << fmt::format("{}{}", fmt::join(words, " "), stays_on_line ? "" : "\n");
         }},
        {"x", "[on|off|auto]", "print each value on its own line", print_switch},
        {"t", "[on|off]", "print rows only", print_switch},
        {"a", "", "switch between aligned and unaligned output",
         [](Shell& shell, const Call&) {
             PrintOptions& print = shell.preferences_.print;
             const std::string format =
                 print.format == PrintOptions::Format::kAligned ? "unaligned" : "aligned";
             shell.say(print.set("format", &format));
         }},
        {"pset", "NAME [VALUE]",
         "set format, expanded, tuples_only, footer, null, pager, fieldsep or csv_fieldsep",
         [](Shell& shell, const Call& call) {
             shell.say(shell.preferences_.print.set(call.first_argument(), call.argument(1)));
         }},
        {"timing", "[on|off]", "print how long each statement takes",
         [](Shell& shell, const Call& call) {
             bool& timing = shell.preferences_.timing;
             timing = call.arguments.empty() ? !timing : parse_switch("\\timing", call.arguments[0]);
             shell.say(timing ? "Timing is on." : "Timing is off.");
         }},
        {"set", "[NAME [VALUE]]", "set the variable that :NAME stands for, or list them all",
         &Shell::set_variable},
        {"unset", "NAME", "remove a variable", &Shell::unset_variable},
        {"gset", "[PREFIX]", "run the statement, and set a variable for each column of its row",
         &Shell::set_from_row},
        {"if", "VALUE", "run what follows if the value is true; then \\elif, \\else and \\endif", nullptr},
        {"restrict", "KEY", "refuse other commands until the same key is given again",
         &Shell::restrict_commands},
        {"unrestrict", "KEY", "allow them again", &Shell::restrict_commands},
        {"g", "", "run the statement typed so far, or the last one again",
         [](Shell& shell, const Call& call) {
             if (!call.arguments.empty()) throw MissingFeature("\\g with an argument", "Use \\o FILE first.");
             shell.run_statement(shell.take_statement());
         }},
        {"r", "", "forget the statement typed so far",
         [](Shell& shell, const Call&) { shell.input_->buffer.take(); }},
        {"?", "", "show this help", &Shell::print_help},
        {"q", "", "quit, or in a script end that script",
         [](Shell& shell, const Call&) { shell.input_->has_quit = true; }},
    };
    return all;
}

std::vector<std::string> Shell::command_names() {
    std::vector<std::string> names;
    for (const Command& command : commands()) names.push_back(fmt::format("\\{}", command.name));
    return names;
}

void Shell::run_command(std::string_view& line) {
    Call call{take_command_name(line)};
    if (restriction_key_ && call.name != "unrestrict") {
        has_stopped_ = true;
        throw sortie::Error("42501", "backslash commands are restricted; only \\unrestrict is allowed");
    }
    if (run_branch_command(call.name, line)) return;
    const auto command = std::ranges::find_if(commands(), [&](const Command& own) {
        return own.takes_sql ? boost::iequals(call.name, own.name) : call.name == own.name;
    });
    const bool is_known = command != commands().end();
    if (!input_->branches.is_active()) {
        if (!(is_known && command->takes_sql) && call.name != "!") return skip_arguments(line);
        return skip_statement(fmt::format("{} {}", call.name, std::exchange(line, {})));
    }
    if (is_deciding_command(call.name)) throw MissingFeature(fmt::format("\\{}", call.name));
    if (!is_known)
        throw sortie::Error("42601", fmt::format("invalid command \\{}", call.name), {}, "Try \\? for help.");
    if (command->takes_sql) {
        call.rest = std::exchange(line, {});
    } else {
        call.arguments = take_arguments(line, preferences_.variables);
    }
    command->run(*this, call);
}

void Shell::print_help(const Call&) {
    standard_output_ << "End a statement with a semicolon. Tab completes, Ctrl-C cancels, Ctrl-D quits.\n\n";
    for (const Command& command : commands())
        standard_output_ << fmt::format("  {:22}{}\n", fmt::format("\\{} {}", command.name, command.usage),
                                        command.help);
}

// The engine runs in this process, so \copy is COPY with psql's freer spelling of the file.
void Shell::copy(const Call& call) {
    std::string_view rest = call.rest;
    std::string_view token;
    do {
        token = take_token(rest);
    } while (!token.empty() && !boost::iequals(token, "from") && !boost::iequals(token, "to"));
    const std::string_view head = call.rest.substr(0, call.rest.size() - rest.size());
    std::string_view file = take_token(rest);
    if (file.empty()) throw sortie::Error("42601", "\\copy needs FROM or TO, and a file");
    LineSource* const source = boost::iequals(file, "pstdin") ? &standard_input_ : nullptr;
    if (boost::iequals(file, "pstdin") || boost::iequals(file, "pstdout")) file.remove_prefix(1);
    const bool needs_quotes = !file.starts_with('\'') && !boost::iequals(file, "stdin") &&
                              !boost::iequals(file, "stdout") && !boost::iequals(file, "program");
    run_statement(
        fmt::format("COPY{} {}{}", head, needs_quotes ? in_quotes(file, '\'') : std::string(file), rest),
        source);
}

void Shell::explain_to_page(const Call& call) {
    std::string_view rest = call.rest;
    std::string_view file = take_token(rest);
    const std::vector<std::string> path = take_arguments(file, preferences_.variables);
    StatementBuffer typed(preferences_.variables);
    // Past any semicolon, so that a second statement is refused and not lost.
    while (typed.scan(rest) == StatementBuffer::Stop::kSemicolon) continue;
    const std::string query = typed.take();
    if (path.empty() || query.empty()) fail_missing_argument(call.name);
    sql_ = "EXPLAIN (ANALYZE, TIMELINE, FORMAT JSON) " + query;
    begin_unless_autocommit();
    progress_.start();
    const std::string html = plan_page(query, connection_.query(sql_).value<std::string>());
    progress_.stop();
    (open_output(path[0]) << html).flush();
    say(fmt::format("Wrote {}.", path[0]));
}

void Shell::describe_relations(const Call& call) {
    for (const Listing& listing : describe(connection_, call.name, call.argument(0))) {
        const std::unique_ptr<TablePrinter> printer =
            make_printer(listing.layout, preferences_.print, results());
        for (const std::vector<std::string>& row : listing.rows)
            printer->add_row(std::vector<std::string_view>(row.begin(), row.end()));
        printer->finish();
    }
}

}  // namespace repl
