#pragma once

#include <memory>

#include "types/functions/overload.hpp"
#include "types/row_source.hpp"

namespace sortie::engine {

/// The overloads of generate_series or unnest; none for any other name. A result is the column's type.
std::span<const Signature> table_function_signatures(std::string_view name);

/// With `ordinality`, a second column counts the rows from 1.
std::shared_ptr<const RowSource> make_table_function(std::string_view name, Type column, bool ordinality);

}  // namespace sortie::engine
