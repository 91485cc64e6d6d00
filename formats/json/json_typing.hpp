#pragma once

#include "formats/text/text_column.hpp"
#include "types/json_parser.hpp"

namespace sortie::engine {

/// Widens the type of a key's column until it holds this value too.
void observe_json_value(TextColumn& column, const JsonSplitter::Member& member);

/// Whether a column of this type, which was not declared, can take such a value at all.
bool takes_json_kind(Type type, JsonKind kind);

}  // namespace sortie::engine
