#pragma once

// Changes to what the catalog has: ALTER, COMMENT, REINDEX and CREATE INDEX.

#include "planner/binder/binder.hpp"
#include "planner/parser/definitions.hpp"

namespace sortie::engine {

statement::SchemaChange bind_alter(const syntax::Alter& alter, const BindEnvironment& environment);
statement::SchemaChange bind_create_index(const syntax::CreateIndex& create,
                                          const BindEnvironment& environment);

}  // namespace sortie::engine
