#include "session/statement_start.hpp"

#include "session/commands/modification.hpp"
#include "session/session.hpp"

namespace sortie::engine {

std::shared_ptr<const CompiledStatement> start_statement(StatementClass kind, const PlanFinder& plan_for,
                                                         Session& session, StatementScope& scope) {
    TransactionState& transaction = session.transaction;
    if (kind != StatementClass::kTransaction) {
        transaction.require_not_failed();
        scope.interrupt.check();
    }
    if (kind == StatementClass::kRead) {
        scope.snapshot = transaction.snapshot();
        scope.temporary = transaction.temporary_snapshot();
        return plan_for(*scope.snapshot);
    }
    // Only the plan knows whether the lock is needed, and another connection may commit before it is had.
    const bool has_lock = transaction.writer() != nullptr;
    const std::shared_ptr<const CompiledStatement>* compiled = &plan_for(*transaction.peek());
    if (kind != StatementClass::kWrite) return *compiled;
    if ((*compiled)->bound.writes_database) {
        transaction.start_writing(scope.interrupt);
        if (!has_lock) compiled = &plan_for(*transaction.peek());
    }
    if ((*compiled)->plan && may_read_a_table(*(*compiled)->plan)) {
        scope.snapshot = transaction.snapshot();
        scope.temporary = transaction.temporary_snapshot();
        if (transaction.writer() == nullptr) compiled = &plan_for(*scope.snapshot);
    } else if ((*compiled)->plan) {
        scope.snapshot = transaction.writer() != nullptr ? transaction.writer()->base()
                                                         : session.instance->store.snapshot();
    }
    return *compiled;
}

}  // namespace sortie::engine
