#pragma once

#include "planner/binder/binder.hpp"
#include "planner/parser/definitions.hpp"

namespace sortie::engine {

/// Throws 22023 for options that contradict each other.
statement::SchemaChange::SequenceChange new_sequence(std::string name, const syntax::SequenceOptions& options,
                                                     Type type = TypeId::kBigint);
statement::SchemaChange::SequenceChange changed_sequence(const Sequence& sequence, SequencePosition position,
                                                         const syntax::SequenceOptions& options);

/// Throws 42P01, or 42809 for something else of that name.
Sequence find_sequence(std::string_view name, const Catalog& catalog);

/// OWNED BY: has the table whose column it was forget it, and the new one know it.
void change_owner(statement::SchemaChange& change, const std::string& sequence,
                  const std::pair<syntax::Name, syntax::Name>& owner, const BindEnvironment& environment);
/// Has the tables and views that name it follow.
void rename_sequence(statement::SchemaChange& change, const std::string& from, const std::string& to,
                     const Catalog& catalog);

}  // namespace sortie::engine
