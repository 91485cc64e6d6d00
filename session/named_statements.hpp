#pragma once

// PREPARE, EXECUTE and DEALLOCATE.

#include "planner/binder/statement.hpp"
#include "session/cursor.hpp"

namespace sortie::engine {

void add_named_statement(const statement::Prepare& prepare, Session& session, const Interrupt& interrupt);
void run_named_statement(const statement::Execute& execute, Session& session, Cursor& cursor);
std::vector<Column> describe_named_statement(const std::string& name, Session& session,
                                             const Interrupt& interrupt);
void remove_named_statement(const statement::Deallocate& deallocate, Session& session);

}  // namespace sortie::engine
