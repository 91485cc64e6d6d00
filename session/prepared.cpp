#include "session/prepared.hpp"

#include "session/dispatch.hpp"
#include "session/host/arguments.hpp"
#include "types/ascii.hpp"

namespace sortie::engine {

std::optional<ParsedStatement> parse_single(std::string_view sql, Budget& budget,
                                            const Interrupt& interrupt) {
    std::size_t offset = 0;
    std::optional<ParsedStatement> parsed = parse_next(sql, offset, budget, interrupt);
    if (const std::size_t end = offset; end < sql.size() && parse_next(sql, offset, budget, interrupt)) {
        throw Error(sqlstate::kSyntaxError, "cannot insert multiple commands into a prepared statement", end,
                    "Run a script with execute(), without values.");
    }
    return parsed;
}

void Prepared::compile(std::shared_ptr<const Catalog> catalog, std::span<const Argument> values,
                       const Interrupt& interrupt) {
    std::vector<Type> hints = compiled_ ? compiled_->hints : std::vector<Type>(parameter_count());
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!suits(values[i], hints[i])) hints[i] = literal_type(values[i]);
    }
    compiled_ = std::make_shared<const CompiledStatement>(*parsed_, pipes_, std::move(catalog),
                                                          std::move(hints), *session_, interrupt);
    plan_has_run_ = false;
}

void Prepared::check(const Interrupt& interrupt) {
    if (!parsed_ || session_->transaction.has_failed()) return;
    try {
        compile(session_->transaction.peek()->catalog, {}, interrupt);
    } catch (const Error& error) {
        // The types of the values may yet settle these.
        const bool is_about_types = is_among(error.sqlstate(), "42725 42804 42846 42883 42P08 42P18");
        if (parameter_count() == 0 || !is_about_types) throw;
    }
}

std::unique_ptr<Cursor> Prepared::run(std::span<const Argument> values, const Interrupt& interrupt) {
    if (values.size() != parameter_count()) {
        fail(sqlstate::kUndefinedParameter, "the statement has {} parameters, but {} values were given",
             parameter_count(), values.size());
    }
    session_->warn_of_misleading_name();
    auto cursor =
        std::make_unique<Cursor>(session_, interrupt.with_timeout(session_->settings.statement_timeout));
    if (!parsed_) return cursor;

    TransactionState& transaction = session_->transaction;
    StatementScope& scope = cursor->scope();
    const StatementClass kind = parsed_->statement_class;
    if (kind != StatementClass::kTransaction) {
        transaction.require_not_failed();
        scope.interrupt.check();
    }
    if (kind == StatementClass::kWrite) transaction.start_writing(scope.interrupt);
    std::shared_ptr<const Snapshot> snapshot =
        kind == StatementClass::kRead ? transaction.snapshot() : nullptr;

    std::shared_ptr<const Catalog> catalog = snapshot ? snapshot->catalog : transaction.peek()->catalog;
    if (!compiled_ || !compiled_->is_current(*catalog, values, *session_) ||
        (compiled_->bound.reads_file && plan_has_run_)) {
        compile(std::move(catalog), values, scope.interrupt);
    }
    plan_has_run_ = true;
    scope.parameters.reserve(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        scope.parameters.push_back(to_value(values[i], compiled_->bound.parameter_types[i], scope.memory));
    }

    dispatch(compiled_, std::move(snapshot), *session_, *cursor);
    if (!transaction.in_block()) transaction.commit(scope.interrupt);
    return cursor;
}

}  // namespace sortie::engine
