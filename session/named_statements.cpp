#include "session/named_statements.hpp"

#include "executor/expr/evaluator.hpp"
#include "session/prepared.hpp"
#include "session/session.hpp"
#include "session/statement_run.hpp"
#include "types/failure.hpp"
#include "types/functions/casts.hpp"
#include "types/functions/single_call.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {
namespace {

NamedStatement& find_named(const std::string& name, Session& session) {
    const auto found = session.named_statements.find(name);
    if (found == session.named_statements.end())
        fail(sqlstate::kInvalidSqlStatementName, "prepared statement \"{}\" does not exist", name);
    return found->second;
}

void compile_named(NamedStatement& named, const Snapshot& seen, Session& session, const Interrupt& interrupt,
                   const std::shared_ptr<StatementFiles>& files, ParameterTexts texts) {
    named.plan.reset();
    named.plan = std::make_shared<const CompiledStatement>(
        named.parsed, files, Catalog(seen), named.parameter_types, session, interrupt, true, texts);
}

/// Leaves them open if the statement's columns depend on one.
void infer_parameter_types(NamedStatement& named, Session& session, const Interrupt& interrupt) {
    named.parameter_types.resize(std::max(named.parameter_types.size(), named.parsed.parameter_count));
    try {
        compile_named(named, *session.transaction.peek(), session, interrupt,
                      std::make_shared<StatementFiles>(), {});
    } catch (const WaitsForValue&) {
        return;
    }
    std::ranges::copy(named.plan->bound.parameter_types, named.parameter_types.begin());
}

Value assigned_parameter(const Expression& arg, Type type, Environment& environment) {
    const TimeZone& zone = environment.call.zone;
    if (const auto* literal = arg.type.id == TypeId::kUnknown ? arg.as<Constant>() : nullptr)
        return is_null(literal->value) ? Value()
                                       : parse_value(std::get<std::string>(literal->value), type, zone);
    if (!can_cast(arg.type, type, Coercion::kAssignment))
        fail(sqlstate::kDatatypeMismatch, "a parameter of type {} cannot be coerced to the expected type {}",
             type_name(arg.type), type_name(type));
    return evaluate_once({type, Call{&cast_function(arg.type, type, Coercion::kAssignment, zone)}, {arg}},
                         environment);
}

}  // namespace

void add_named_statement(const statement::Prepare& prepare, Session& session, const Interrupt& interrupt) {
    if (session.named_statements.contains(prepare.name))
        fail(sqlstate::kDuplicatePreparedStatement, "prepared statement \"{}\" already exists", prepare.name);
    try {
        NamedStatement named{*parse_single(prepare.sql, session.instance->budget, interrupt), prepare.types};
        for (Type& type : named.parameter_types) type = without_modifiers(type);
        infer_parameter_types(named, session, interrupt);
        session.named_statements.emplace(prepare.name, std::move(named));
    } catch (const Error& error) {
        throw Error(error.sqlstate(), error.what(), {}, error.hint());
    }
}

void run_named_statement(const statement::Execute& execute, Session& session, Cursor& cursor) {
    NamedStatement& named = find_named(execute.name, session);
    if (!named.parameter_types.empty() && execute.args.size() != named.parameter_types.size())
        fail(sqlstate::kSyntaxError, "wrong number of parameters for prepared statement \"{}\"",
             execute.name);
    StatementScope& scope = cursor.scope();
    Environment environment = scope.environment_of(execute.columns);
    // One whose type is open may be a path. It gets its type once the file is known.
    const std::size_t count = named.parameter_types.size();
    std::vector<Value> values(count);
    std::vector<std::optional<std::string_view>> texts(count);
    for (std::size_t i = 0; i < count; ++i) {
        const Type type = named.parameter_types[i];
        const bool is_open = type.id == TypeId::kUnknown;
        if (is_open && execute.args[i].type.id != TypeId::kUnknown && !is_string(execute.args[i].type))
            continue;
        values[i] = assigned_parameter(execute.args[i], is_open ? TypeId::kText : type, environment);
        if ((is_open || is_string(type)) && !is_null(values[i]))
            texts[i] = value_as<std::string_view>(values[i]);
    }
    const auto parameters = [&](std::span<const Type> types) {
        std::vector<Value> typed = values;
        for (std::size_t i = 0; i < std::min(count, types.size()); ++i) {
            if (named.parameter_types[i].id == TypeId::kUnknown)
                typed[i] = assigned_parameter(execute.args[i], types[i], environment);
        }
        return typed;
    };

    if (named.plan && named.plan->bound.reads_file) named.plan.reset();
    const auto files = std::make_shared<StatementFiles>();
    const auto plan_for = [&](const Snapshot& seen) -> const auto& {
        if (!named.plan || !named.plan->is_current(Catalog(seen), {}, session))
            compile_named(named, seen, session, scope.interrupt, files, texts);
        return named.plan;
    };
    try {
        run_statement({named.parsed.statement_class, *files, named.plan, plan_for, parameters}, session,
                      cursor);
    } catch (const Error& error) {
        if (!error.position()) throw;
        throw Error(error.sqlstate(), error.what(), {}, error.hint());  // its position is in another text
    }
}

std::vector<Column> describe_named_statement(const std::string& name, Session& session,
                                             const Interrupt& interrupt) {
    NamedStatement& named = find_named(name, session);
    compile_named(named, *session.transaction.peek(), session, interrupt, std::make_shared<StatementFiles>(),
                  {});
    return named.plan->columns;
}

void remove_named_statement(const statement::Deallocate& deallocate, Session& session) {
    if (!deallocate.name) return session.named_statements.clear();
    find_named(*deallocate.name, session);
    session.named_statements.erase(*deallocate.name);
}

}  // namespace sortie::engine
