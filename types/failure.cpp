#include "types/failure.hpp"

namespace sortie::engine {

void throw_error(sqlstate::Code code, std::optional<std::size_t> position, fmt::string_view format,
                 fmt::format_args args) {
    throw Error(code, fmt::vformat(format, args), position);
}

}  // namespace sortie::engine
