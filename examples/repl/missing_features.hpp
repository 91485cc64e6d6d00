#pragma once

// What psql has and this shell lacks. Most of it is an error like any other. But a script that goes on
// without a guard, or on the wrong database, can lose data: so what decides what runs stops the script.

#include <sortie/error.hpp>
#include <string_view>

namespace repl {

/// Stops the script, whatever ON_ERROR_STOP says.
class MissingFeature : public sortie::Error {
public:
    explicit MissingFeature(std::string_view feature, std::string hint = {});
};

/// Whether psql's command of this name decides what runs, or where, or with what values.
bool is_deciding_command(std::string_view name);
/// Whether psql's variable of this name does so when it is on.
bool is_deciding_variable(std::string_view name);
/// Whether psql would have given this variable a value by itself.
bool is_set_by_psql(std::string_view name);

}  // namespace repl
