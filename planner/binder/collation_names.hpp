#pragma once

#include "planner/binder/binder.hpp"
#include "planner/parser/syntax.hpp"

// Finds collations by name, and makes new ones from CREATE COLLATION's options.

namespace sortie::engine {

/// Throws 42704, or 0A000 for one that is not ICU's.
Collation find_collation(const syntax::Name& name, const BindEnvironment& environment);
Collation define_collation(const syntax::CreateCollation& create, const BindEnvironment& environment);

/// Throws 42804 unless it is a text. The order of the bytes is passed over on any type.
void require_collatable(Type type, const Collation& collation, std::size_t position);

}  // namespace sortie::engine
