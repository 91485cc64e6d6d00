#include "session/statement_run.hpp"

#include "session/dispatch.hpp"

namespace sortie::engine {
namespace {

/// Returns false, with everything undone, if the files want wider types.
bool try_sampled_types(const std::shared_ptr<const CompiledStatement>& plan, const PlanKeeper& keeper,
                       Session& session, Cursor& cursor) {
    TransactionState& transaction = session.transaction;
    StatementScope& scope = cursor.scope();
    const bool has_savepoint = transaction.in_block() && keeper.kind == StatementClass::kWrite;
    if (has_savepoint) transaction.add_savepoint(kStatementSavepoint);
    scope.sampled_files = &keeper.files;
    keeper.files.set_on_trial(true);
    bool has_held = true;
    try {
        dispatch(plan, session, cursor);
        cursor.look_ahead();
        scope.keep_sampled_types();
    } catch (const Error& error) {
        const bool no_row_has_left = std::exchange(scope.sampled_files, nullptr) != nullptr;
        has_held = !no_row_has_left || !error.sqlstate().starts_with("22") || !keeper.files.has_doubts();
        if (has_held && has_savepoint) transaction.release_savepoint(kStatementSavepoint);
        if (!has_held) cursor.start_over();
        keeper.files.set_on_trial(false);
        if (has_held) throw;
        keeper.files.take_doubts();
        if (has_savepoint) transaction.roll_back_to_savepoint(kStatementSavepoint);
        if (!transaction.in_block()) transaction.roll_back();
    }
    if (has_savepoint) transaction.release_savepoint(kStatementSavepoint);
    return has_held;
}

/// INSERT goes by position, so a late column must not push the others along.
void require_same_places(const std::vector<std::string>& before, const std::vector<std::string>& now) {
    if (std::ranges::mismatch(before, now).in1 != before.end())
        fail(sqlstate::kDatatypeMismatch, "a late column would move the others");
}

}  // namespace

void run_statement(const PlanKeeper& keeper, Session& session, Cursor& cursor) {
    StatementScope& scope = cursor.scope();
    bool may_widen = true;
    std::vector<std::string> inserted_names;
    for (bool has_widened = false;; has_widened = may_widen) {
        std::shared_ptr<const CompiledStatement> plan;
        try {
            plan = start_statement(keeper.kind, keeper.find, session, scope);
            if (has_widened) require_same_places(inserted_names, plan->bound.inserted_names);
        } catch (const Error& error) {
            // The statement makes no sense with the wider types. With the first ones it works, or names the
            // value.
            if (!has_widened || !(error.sqlstate().starts_with("42") || error.sqlstate().starts_with("22")))
                throw;
            keeper.files.forget_samples();
            keeper.plan.reset();
            may_widen = false;
            continue;
        }
        if (plan->bound.has_sampled_types) inserted_names = plan->bound.inserted_names;
        try {
            scope.parameters = keeper.parameters(plan->bound.parameter_types);
        } catch (const Error& error) {
            if (!may_widen || !take_wider_types(error, keeper.files)) throw;
            keeper.plan.reset();
            continue;
        }
        if (!may_widen || !plan->bound.has_sampled_types || !plan->plan || !plan->plan->can_start_again)
            return dispatch(plan, session, cursor);
        if (try_sampled_types(plan, keeper, session, cursor)) return;
        keeper.plan.reset();
    }
}

}  // namespace sortie::engine
