#include "examples/repl/missing_features.hpp"

#include <fmt/format.h>

namespace repl {
namespace {

bool is_among(std::string_view name, std::string_view words) {
    return fmt::format(" {} ", words).find(fmt::format(" {} ", name)) != std::string::npos;
}

}  // namespace

MissingFeature::MissingFeature(std::string_view feature, std::string hint)
    : Error("0A000", fmt::format("{} is not supported, and a script cannot go on without it", feature), {},
            std::move(hint)) {}

bool is_deciding_command(std::string_view name) {
    return name.starts_with('!') || name.starts_with(':') ||
           is_among(
               name,
               "; bind bind_named c cd close_prepared connect crosstabview e edit ef encoding endpipeline ev "
               "gdesc getenv gexec gx parse prompt sendpipeline startpipeline syncpipeline watch");
}

bool is_deciding_variable(std::string_view name) {
    return is_among(name, "ON_ERROR_ROLLBACK SINGLELINE SINGLESTEP");
}

bool is_set_by_psql(std::string_view name) {
    return is_deciding_variable(name) ||
           is_among(
               name,
               "DBNAME ECHO_HIDDEN ENCODING FETCH_COUNT HIDE_TABLEAM HIDE_TOAST_COMPRESSION HOST IGNOREEOF "
               "LASTOID PORT QUIET SERVER_VERSION_NAME SERVER_VERSION_NUM SHELL_ERROR SHELL_EXIT_CODE USER "
               "VERSION VERSION_NAME VERSION_NUM");
}

}  // namespace repl
