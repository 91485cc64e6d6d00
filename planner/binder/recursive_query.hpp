#pragma once

#include "planner/binder/relation.hpp"
#include "planner/parser/syntax.hpp"

// A WITH query that names itself: some rows to start from, UNION a step that reads the rows that the last
// step gave.

namespace sortie::engine {

/// Throws 42P19 or 0A000 unless it has that form. The step is the last operand.
const syntax::SetOperation& recursive_union_of(const syntax::CommonTable& definition);

/// What the step reads under the query's name. `start` gets the types that all the rows will have.
WorkTableScan work_table_for(Relation& start, Typing& typing, Query& query);

Relation make_recursive_query(Relation start, Relation step, RecursiveUnion node,
                              const syntax::CommonTable& definition, Typing& typing, Query& query);

}  // namespace sortie::engine
