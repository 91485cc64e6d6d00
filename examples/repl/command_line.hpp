#pragma once

#include <optional>
#include <sortie/sortie.hpp>
#include <string>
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

/// Gives nothing if it has printed the help or the version instead. Throws sortie::Error for a wrong flag.
std::optional<CommandLine> parse_command_line(int argc, char** argv);

}  // namespace repl
