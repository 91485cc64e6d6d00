#pragma once

#include "api/arrow/abi.hpp"
#include "sortie/host.hpp"
#include "types/row_source.hpp"

namespace sortie::engine {

// A column of a type that SQL lacks fails only a query that reads it.

std::shared_ptr<const RowSource> to_row_source(std::string_view name, ArrowSource source);
/// A table that can be read once.
std::shared_ptr<const RowSource> import_arrow_stream(std::string_view name,
                                                     ArrowOwner<ArrowArrayStream> stream,
                                                     std::optional<double> estimated_rows);

}  // namespace sortie::engine
