#include "examples/repl/line_editor.hpp"

#include <editline/readline.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cctype>
#include <clocale>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <set>

#include "examples/repl/sql_text.hpp"

namespace repl {
namespace {

constexpr int kHistoryEntries = 2000;

LineEditor* the_editor = nullptr;
std::vector<std::string> matches;

char* next_match(const char*, int index) {
    const auto at = static_cast<std::size_t>(index);
    return at < matches.size() ? strdup(matches[at].c_str()) : nullptr;
}

std::string find_history_path() {
    if (const char* chosen = std::getenv("SORTIE_HISTORY")) return chosen;
    const char* home = std::getenv("HOME");
    return home != nullptr ? std::string(home) + "/.sortie_history" : "";
}

std::string as_identifier(const std::string& name) {
    const bool is_plain =
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == std::string::npos;
    return is_plain && std::isdigit(name[0]) == 0 ? name : in_quotes(name, '"');
}

/// Whether the last word of `text` is one of these, in any case.
bool ends_with_word(std::string_view text, std::initializer_list<const char*> words) {
    text = text.substr(0, text.find_last_not_of(' ') + 1);
    const std::string_view last = text.substr(text.find_last_of(" (\n") + 1);
    return std::ranges::any_of(words, [&](const char* word) { return boost::iequals(word, last); });
}

}  // namespace

LineEditor::LineEditor(sortie::Connection& connection, std::vector<std::string> commands)
    : connection_(connection), commands_(std::move(commands)), history_path_(find_history_path()) {
    static char word_breaks[] = " \t\n'(),;=<>+*|";
    the_editor = this;
    std::setlocale(LC_CTYPE, "C.UTF-8");  // in any other, libedit would drop or garble UTF-8
    rl_readline_name = "sortie";
    rl_basic_word_break_characters = rl_completer_word_break_characters = word_breaks;
    rl_attempted_completion_function = complete;
    using_history();
    stifle_history(kHistoryEntries);
    if (history_path_.empty()) return;
    // Statements hold data, so the file is the user's alone.
    close(open(history_path_.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
    read_history(history_path_.c_str());
}

LineEditor::~LineEditor() {
    end_entry();
    if (!history_path_.empty()) write_history(history_path_.c_str());
}

std::optional<std::string_view> LineEditor::read_line(const std::string& prompt) {
    const std::unique_ptr<char, void (*)(void*)> typed(readline(prompt.c_str()), std::free);
    if (!typed) return {};
    line_ = typed.get();
    if (!line_.empty()) entry_ += (entry_.empty() ? "" : "\n") + line_;
    return line_ += '\n';
}

void LineEditor::end_entry() {
    if (!entry_.empty()) add_history(entry_.c_str());
    entry_.clear();
}

char** LineEditor::complete(const char* word, int start, int) {
    const std::string_view before =
        std::string_view(rl_line_buffer).substr(0, static_cast<std::size_t>(start));
    const bool is_quoted = std::ranges::count(before, '\'') % 2 == 1;
    rl_completion_append_character = is_quoted ? 0 : int{' '};
    rl_attempted_completion_over = 1;
    if (is_quoted || ends_with_word(before, {"\\i", "\\ir", "\\o"})) {
        char** paths = rl_completion_matches(word, rl_filename_completion_function);
        if (std::error_code unreadable;
            paths != nullptr && std::filesystem::is_directory(paths[0], unreadable))
            rl_completion_append_character = '/';
        return paths;
    }
    try {
        matches = the_editor->completions(before, word);
    } catch (const sortie::Error&) {
        matches.clear();  // in a failed transaction, the catalog cannot be read
    }
    return rl_completion_matches(word, next_match);
}

// Not in a transaction, which a file that cannot be read would abort.
std::vector<std::string> LineEditor::file_columns() const {
    std::vector<std::string> names;
    std::vector<std::string> parts;
    boost::split(parts, entry_ + '\n' + rl_line_buffer, [](char c) { return c == '\''; });
    for (std::size_t i = 1; i + 1 < parts.size() && !connection_.in_transaction(); i += 2) {
        std::error_code unreadable;
        if (!ends_with_word(parts[i - 1], {"from", "join"}) ||
            !std::filesystem::is_regular_file(parts[i], unreadable))
            continue;
        const sortie::Result result =
            connection_.query("SELECT * FROM " + in_quotes(parts[i], '\'') + " LIMIT 0");
        for (const sortie::Column& column : result.columns()) names.push_back(as_identifier(column.name));
    }
    return names;
}

std::vector<std::string> LineEditor::completions(std::string_view before, std::string_view word) const {
    const std::string_view qualifier = word.substr(0, word.rfind('.') + 1);
    const std::string_view start = word.substr(qualifier.size());
    std::set<std::string> found;
    const auto offer = [&](const std::string& name) {
        if (boost::istarts_with(name, start)) found.insert(std::string(qualifier) + name);
    };
    if (word.starts_with('\\')) {
        std::ranges::for_each(commands_, offer);
        return {found.begin(), found.end()};
    }
    const bool wants_table = ends_with_word(
        before, {"from", "join", "into", "update", "table", "truncate", "\\d", "\\dt", "\\copy"});
    const bool starts_statement = entry_.empty() && before.find_first_not_of(' ') == std::string_view::npos;
    if (!starts_statement) {
        for (const sortie::TableInfo& table : connection_.tables()) {
            if (qualifier.empty()) offer(as_identifier(table.name));
            if (wants_table) continue;
            for (const sortie::Column& column : table.columns) offer(as_identifier(column.name));
        }
    }
    if (!wants_table && !starts_statement) std::ranges::for_each(file_columns(), offer);
    if (!wants_table && !starts_statement && qualifier.empty()) {
        for (const std::string_view function : sortie::function_names()) offer(std::string(function));
    }
    if (!wants_table && qualifier.empty()) {
        const bool is_upper = !start.empty() && start[0] >= 'A' && start[0] <= 'Z';
        for (const std::string_view keyword : sortie::keywords())
            offer(is_upper ? boost::to_upper_copy(std::string(keyword)) : std::string(keyword));
    }
    return {found.begin(), found.end()};
}

}  // namespace repl
