#pragma once

#include <string>
#include <vector>

#include "storage/catalog/catalog.hpp"

namespace sortie::engine {

/// For SHOW DEFINITIONS: the statements that would make the database again, here or in PostgreSQL, in their
/// order. Each has a second cell, which for a COPY is the statement that gives its data.
std::vector<std::string> describe_definitions(const Catalog& catalog);

/// As in CREATE INDEX.
std::vector<std::string> spell_keys(const Index& index, const Table& table);

}  // namespace sortie::engine
