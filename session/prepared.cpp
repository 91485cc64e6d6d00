#include "session/prepared.hpp"

#include "session/host/arguments.hpp"
#include "session/named_statements.hpp"
#include "session/statement_run.hpp"
#include "storage/catalog/catalog.hpp"
#include "types/ascii.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kHandleBytes = 96;  // the shared count, and what malloc adds

}  // namespace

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

Prepared::Prepared(std::shared_ptr<Session> session, std::optional<ParsedStatement> parsed)
    : session_(std::move(session)),
      memory_(session_->instance->budget),
      hints_(parsed ? parsed->parameter_count : 0) {
    compilation_.parsed = std::move(parsed);
    session_->plans.make_room(compilation_);
}

Prepared::Prepared(const std::shared_ptr<Session>& session, std::string_view sql, const Interrupt& interrupt)
    : Prepared(session, parse_single(sql, session->instance->budget, interrupt)) {
    if (compilation_.parsed) sql_ = sql;
    memory_.grow(sizeof(Prepared) + sizeof(StatementFiles) + sql_.size() + hints_.size() * sizeof(Type) +
                 2 * kHandleBytes);
    check(interrupt);
    keep();
}

void Prepared::keep() noexcept {
    if (!sql_.empty()) session_->plans.keep(compilation_);
}

void Prepared::recall(const Interrupt& interrupt) {
    if (sql_.empty()) return;
    session_->plans.make_room(compilation_);
    if (!compilation_.parsed) compilation_.parsed = parse_single(sql_, session_->instance->budget, interrupt);
    keep();
}

void Prepared::compile_if_stale(const Snapshot& seen, std::span<const Argument> values,
                                const Interrupt& interrupt) {
    const Catalog catalog(seen);
    std::shared_ptr<const CompiledStatement>& plan = compilation_.plan;
    if (plan && plan->is_current(catalog, values, *session_)) return;
    std::vector<std::optional<std::string_view>> texts(values.size());
    std::vector<Type> hints = hints_;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!suits(values[i], hints[i])) hints[i] = literal_type(values[i]);
        if (const auto* text = std::get_if<std::string_view>(&values[i].held())) texts[i] = *text;
    }
    plan.reset();  // or both would have to fit
    plan = std::make_shared<const CompiledStatement>(*compilation_.parsed, files_, catalog, hints, *session_,
                                                     interrupt, false, texts);
    hints_ = std::move(hints);
    keep();
}

void Prepared::check(const Interrupt& interrupt) {
    if (!compilation_.parsed || session_->transaction.has_failed()) return;
    try {
        compile_if_stale(*session_->transaction.peek(), {}, interrupt);
    } catch (const Error& error) {
        // The types of the values may yet settle these.
        const bool is_about_types = is_among(error.sqlstate(), "42725 42804 42846 42883 42P08 42P18");
        if (parameter_count() == 0 || !is_about_types) throw;
    }
}

std::vector<Column> Prepared::describe(const Interrupt& interrupt) {
    recall(interrupt);
    if (!compilation_.parsed) return {};
    compile_if_stale(*session_->transaction.peek(), {}, interrupt);
    const auto* execute = std::get_if<statement::Execute>(&compilation_.plan->bound.node);
    return execute != nullptr ? describe_named_statement(execute->name, *session_, interrupt)
                              : compilation_.plan->columns;
}

std::unique_ptr<Cursor> Prepared::run(std::span<const Argument> values, const Interrupt& interrupt) {
    if (values.size() != parameter_count()) {
        fail(sqlstate::kUndefinedParameter, "the statement has {} parameters, but {} values were given",
             parameter_count(), values.size());
    }
    session_->warn_of_misleading_name();
    auto cursor =
        std::make_unique<Cursor>(session_, interrupt.with_timeout(session_->settings.statement_timeout));
    recall(cursor->scope().interrupt);
    if (!compilation_.parsed) return cursor;

    TransactionState& transaction = session_->transaction;
    StatementScope& scope = cursor->scope();
    const auto plan_for = [&](const Snapshot& seen) -> const auto& {
        compile_if_stale(seen, values, scope.interrupt);
        return compilation_.plan;
    };
    const auto parameters = [&](std::span<const Type> types) {
        std::vector<Value> typed;
        typed.reserve(values.size());
        for (const Argument& value : values)
            typed.push_back(to_value(value, types[typed.size()], scope.environment.zone, scope.memory));
        return typed;
    };
    // Files may have changed since the last run.
    if (std::exchange(has_run_, true) && (!compilation_.plan || compilation_.plan->bound.reads_file)) {
        compilation_.plan.reset();
        files_->forget_last_run();
    }
    run_statement({compilation_.parsed->statement_class, *files_, compilation_.plan, std::cref(plan_for),
                   std::cref(parameters)},
                  *session_, *cursor);
    cursor->end_statement();
    if (!transaction.in_block()) transaction.commit(scope.interrupt);
    return cursor;
}

}  // namespace sortie::engine
