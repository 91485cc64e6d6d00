#pragma once

#include "api/arrow/abi.hpp"
#include "types/row_source.hpp"

namespace sortie::engine {

/// A table that can be read once. A column of a type that SQL lacks fails only a query that reads it.
std::shared_ptr<const RowSource> import_arrow_stream(std::string_view name,
                                                     ArrowOwner<ArrowArrayStream> stream,
                                                     std::optional<double> estimated_rows);

}  // namespace sortie::engine
