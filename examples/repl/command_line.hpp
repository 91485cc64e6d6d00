#pragma once

#include <optional>
#include <sortie/sortie.hpp>
#include <string>
#include <variant>
#include <vector>

#include "examples/repl/shell.hpp"

namespace repl {

struct CommandLine {
    /// A -c or -f.
    struct Action {
        bool is_file;
        std::string text;
    };

    std::string database;
    sortie::Options options;
    Preferences preferences;
    std::string output;
    std::vector<Action> actions;
};

/// Gives an exit status instead, having printed the help, the version or what is wrong.
std::variant<CommandLine, int> parse_command_line(int argc, char** argv);

}  // namespace repl
