#pragma once

// A table or a view as bytes, to be kept in a segment of its own.

#include "storage/catalog/table.hpp"

namespace sortie::engine {

std::string describe(const Table& table);
std::string describe(const View& view);

/// These throw XX001 for bytes that are malformed.
Table table_from_description(std::string_view bytes);
View view_from_description(std::string_view bytes);

}  // namespace sortie::engine
