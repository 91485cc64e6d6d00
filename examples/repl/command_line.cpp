#include "examples/repl/command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace repl {
namespace {

/// NAME=VALUE, or NAME alone.
std::pair<std::string, std::optional<std::string>> split_assignment(const std::string& text) {
    const std::size_t equals = text.find('=');
    return {text.substr(0, equals),
            equals == text.npos ? std::nullopt : std::optional(text.substr(equals + 1))};
}

}  // namespace

std::optional<CommandLine> parse_command_line(int argc, char** argv) {
    CommandLine line;
    PrintOptions& print = line.preferences.print;
    std::vector<std::string> commands;
    std::vector<std::string> files;
    std::vector<std::string> variables;
    std::vector<std::string> print_settings;
    std::string memory_limit;
    std::string temp_directory;

    CLI::App app("Runs SQL on a database file or on CSV, JSON and Parquet files, with PostgreSQL's answers.",
                 "sortie");
    app.footer(
        "Example:\n  sortie -c \"SELECT city, median(price) FROM 'sales.csv' GROUP BY city ORDER BY 2 "
        "DESC\"");
    app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    app.set_version_flag("-V,--version", "sortie " + std::string(sortie::version()));
    const auto repeatable = [&](const char* names, std::vector<std::string>& values, const char* type,
                                const char* help) {
        return app.add_option(names, values, help)->type_name(type)->allow_extra_args(false)->take_all();
    };
    app.add_option("FILE", line.database,
                   "The database, created if missing; without one, a temporary database")
        ->type_name("");
    const CLI::Option* command =
        repeatable("-c,--command", commands, "SQL", "Run statements or a backslash command");
    const CLI::Option* file = repeatable("-f,--file", files, "FILE", "Run a script; - is standard input");
    repeatable("-v,--set,--variable", variables, "NAME=VALUE", "Set a variable, such as ON_ERROR_STOP=1");
    repeatable("-P,--pset", print_settings, "NAME=VALUE", "Set a print option, such as null=NULL");
    app.add_option("-o,--output", line.output, "Write results to a file")->type_name("FILE");
    app.add_flag("-q,--quiet", line.preferences.quiet, "Print results only, without command tags");
    const CLI::Option* unaligned =
        app.add_flag("-A,--no-align")->description("Print rows without aligning them");
    const CLI::Option* csv = app.add_flag("--csv")->description("Print rows as CSV");
    const CLI::Option* json = app.add_flag("--json")->description("Print rows as an array of JSON objects");
    const CLI::Option* markdown = app.add_flag("--markdown")->description("Print rows as a Markdown table");
    app.add_flag("-t,--tuples-only", print.tuples_only, "Print no header and no count of rows");
    app.add_flag("-x,--expanded", print.expanded, "Print each value on its own line");
    app.add_option("-F,--field-separator", print.field_separator, "The separator for -A (default |)");
    app.add_flag("-X,--no-psqlrc")->description("Accepted as in psql; there is no start-up file");
    app.add_option("--memory-limit", memory_limit, "For the whole database, such as 64MB")->type_name("SIZE");
    app.add_option("--threads", line.options.threads, "How many to use (default: the cores available)")
        ->type_name("N");
    app.add_option("--temp-dir", temp_directory, "Where sorts spill (default: $TMPDIR, or /var/tmp)")
        ->type_name("DIR");
    app.add_flag("--read-only", line.options.read_only, "Never write to the database");
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& done) {
        app.exit(done);
        return {};
    } catch (const CLI::ParseError& error) {
        throw sortie::Error("22023", error.what(), {}, "Try sortie --help.");
    }

    if (!memory_limit.empty()) line.options.settings["memory_limit"] = memory_limit;
    line.options.temp_directory = temp_directory;
    auto next_command = commands.begin();
    auto next_file = files.begin();
    for (const CLI::Option* option : app.parse_order()) {
        if (option == command) line.actions.push_back({false, *next_command++});
        if (option == file) line.actions.push_back({true, *next_file++});
        if (option == unaligned) print.format = PrintOptions::Format::kUnaligned;
        if (option == csv) print.format = PrintOptions::Format::kCsv;
        if (option == json) print.format = PrintOptions::Format::kJson;
        if (option == markdown) print.format = PrintOptions::Format::kMarkdown;
    }
    for (const std::string& text : variables) {
        const auto [name, value] = split_assignment(text);
        assign(line.preferences.variables, name, value.value_or(""));
    }
    for (const std::string& text : print_settings) {
        const auto [name, value] = split_assignment(text);
        print.set(name, value ? &*value : nullptr);
    }
    return line;
}

}  // namespace repl
