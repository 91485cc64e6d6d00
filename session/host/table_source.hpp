#pragma once

#include "sortie/host.hpp"
#include "types/row_source.hpp"

namespace sortie::engine {

/// Throws 22023 or 42703 for a source that is incomplete, or ordered by a column that it lacks.
std::shared_ptr<const RowSource> to_row_source(std::string_view name, TableSource source);

}  // namespace sortie::engine
