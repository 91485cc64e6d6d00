#pragma once

#include <sortie/error.hpp>
#include <string>
#include <string_view>

namespace repl {

/// The lines that psql would print, with a caret under the place in `sql`. `verbosity` is the value of
/// its VERBOSITY variable: "terse" gives one line, "verbose" adds the SQLSTATE, "sqlstate" gives only that.
std::string describe_error(const sortie::Error& error, std::string_view sql = "",
                           std::string_view verbosity = "", std::string_view place_in_script = "");

}  // namespace repl
