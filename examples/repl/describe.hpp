#pragma once

// The tables that \d and its kin print.

#include <sortie/sortie.hpp>
#include <string>
#include <vector>

#include "examples/repl/table_printer.hpp"

namespace repl {

struct Listing {
    TableLayout layout;
    std::vector<std::vector<std::string>> rows;
};

/// `command` is d, dt, dv or di. In a pattern, * and ? are wildcards, and double quotes keep letter case.
/// If \d's pattern matches no relation, it is the path of a file; failing that, it throws sortie::Error.
std::vector<Listing> describe(sortie::Connection& connection, std::string_view command,
                              const std::string* pattern);

}  // namespace repl
