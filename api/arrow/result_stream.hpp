#pragma once

#include "api/arrow/abi.hpp"
#include "sortie/result.hpp"

namespace sortie::engine {

/// Makes `out` a stream of the result's remaining rows.
void export_arrow_stream(Result result, ArrowArrayStream& out);

}  // namespace sortie::engine
