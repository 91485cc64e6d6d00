// Calls of scalar functions and aggregates.

#include <algorithm>

#include "planner/binder/function_names.hpp"
#include "planner/binder/projection.hpp"
#include "planner/binder/query_binder.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/traversal.hpp"
#include "types/failure.hpp"
#include "types/functions/table_functions.hpp"
#include "types/type_names.hpp"

namespace sortie::engine {
namespace {

const syntax::CallClauses& clauses_of(const syntax::Expr& call) {
    static const syntax::CallClauses none;
    const auto& clauses = call.as<syntax::FunctionCall>()->clauses;
    return clauses ? *clauses : none;
}

/// make_interval's arguments are all optional, and may be named.
Operands interval_arguments(Operands given, const std::vector<std::string>& names) {
    constexpr auto kNames =
        std::to_array<std::string_view>({"years", "months", "weeks", "days", "hours", "mins", "secs"});
    Operands all(std::max(kNames.size(), given.size()), {integer_constant(TypeId::kInteger, 0)});
    for (std::size_t i = 0; i < given.size(); ++i) {
        const bool is_named = i < names.size() && !names[i].empty();
        const auto place =
            is_named ? static_cast<std::size_t>(std::ranges::find(kNames, names[i]) - kNames.begin()) : i;
        if (is_named && place == kNames.size())
            fail_at(given[i].position, sqlstate::kUndefinedFunction, "make_interval has no argument \"{}\"",
                    names[i]);
        all[place] = std::move(given[i]);
    }
    return all;
}

/// For the overloads that PostgreSQL has and we lack, of functions that we have. Null for any other.
const char* unsupported_form(std::string_view name, const Operands& args) {
    if (args.size() < 2) return nullptr;
    const Type first = args[0].type();
    const Type second = args[1].type();
    if (name == "to_timestamp") return "with a format";
    if (name == "to_char" && (is_number(first) || first.is(TypeId::kInterval)))
        return "of a number or an interval";
    if (name == "substring" && args.size() == 2 &&
        (second.is(TypeId::kText) || (second.is(TypeId::kUnknown) && args[1].value.as<Constant>())))
        return "with a regular expression";
    if (name == "date_trunc" && args.size() == 3) return "with a time zone";
    return name == "random" ? "with bounds" : nullptr;
}

ColumnSet columns_aggregated(const PendingCall& call) {
    ColumnSet read = call.filter ? columns_read(*call.filter) : ColumnSet();
    for (const Expression& arg : call.args) read.merge(columns_read(arg));
    for (const SortValue& key : call.order) read.merge(columns_read(key.value));
    return read;
}

/// An aggregate belongs to the innermost query whose columns it reads.
QueryBlock& owner_of(const ColumnSet& read, QueryBlock& innermost) {
    for (QueryBlock* block = &innermost; block != nullptr; block = block->outer) {
        if (std::ranges::any_of(read, [&](ColumnId id) { return block->scope.find(id) != nullptr; }))
            return *block;
    }
    return innermost;
}

}  // namespace

Expression QueryBinder::bind_call(const syntax::Expr& expr, const syntax::FunctionCall& call) {
    constexpr std::size_t kMostCalls = 2 * kMaxColumns;  // each new one is compared with the others
    if (block_->aggregates.size() + block_->windows.size() > kMostCalls)
        fail_at(expr.position, sqlstate::kTooManyColumns,
                "a query can have at most {} aggregates and window calls", kMostCalls);
    const syntax::CallClauses& clauses = clauses_of(expr);
    if (!clauses.argument_names.empty() && call.name != "make_interval")
        fail_at(expr.position, sqlstate::kFeatureNotSupported, "named arguments of {} are not supported",
                call.name);
    if (clauses.over) return bind_window_call(expr, call);
    if (const std::optional<AggregateKind> kind = find_aggregate(call.name))
        return bind_aggregate(expr, *kind);
    if (find_window_function(call.name)) {
        if (clauses.within_group)
            fail_at(expr.position, sqlstate::kFeatureNotSupported, "{} WITHIN GROUP is not supported",
                    call.name);
        fail_at(expr.position, sqlstate::kWrongObjectType, "window function {} requires an OVER clause",
                call.name);
    }
    if (!table_function_signatures(call.name).empty()) {
        if (block_->select == nullptr || !block_->select->from.empty() || block_->series ||
            !block_->refuses_windows.empty()) {
            throw Error(sqlstate::kFeatureNotSupported,
                        fmt::format("the set-returning function {} is not supported here", call.name),
                        expr.position, "Call it in FROM.");
        }
        Plan rows = call_table_function(expr, false).plan;
        return reference_to(block_->series.emplace(std::move(rows)).output[0], query_);
    }
    Expression result = bind_scalar_call(expr, call);
    if (clauses.star || clauses.distinct || clauses.filter || !clauses.order.empty())
        fail_at(expr.position, sqlstate::kWrongObjectType, "{} is not an aggregate function", call.name);
    return result;
}

Expression QueryBinder::bind_scalar_call(const syntax::Expr& expr, const syntax::FunctionCall& call) {
    Operands args = bind_each(expr.args);
    if (call.name == "coalesce" && !args.empty()) {
        std::vector<Expression> values = typing_.unify(std::move(args), "COALESCE");
        return values.size() == 1 ? std::move(values[0])
                                  : Expression{values[0].type, Coalesce{}, std::move(values)};
    }
    if (call.name == "nullif" && args.size() == 2) {
        const Type compared = Typing::comparison_type(args[0].type(), args[1].type(), "=", expr.position);
        if (args[0].type().id == TypeId::kUnknown || args[0].type().form() != compared.form())
            args[0].value = typing_.cast(std::move(args[0]), compared);
        return sharing(list_of(std::move(args[0])), [&](const Operands& value) {
            const Type type = value[0].type();
            return Expression{
                type, Case{},
                list_of(typing_.compare(Meaning::kEqual, value[0], std::move(args[1]), expr.position),
                        Expression{type, Constant{}}, value[0].value)};
        });
    }
    if (call.name == "pg_typeof" && args.size() == 1)
        return {TypeId::kText, Constant{type_name(without_modifiers(args[0].type()))}};
    if (call.name == "make_interval")
        args = interval_arguments(std::move(args), clauses_of(expr).argument_names);
    if (const char* form = unsupported_form(call.name, args))
        fail_at(expr.position, sqlstate::kFeatureNotSupported, "{} {} is not supported", call.name, form);
    if (const std::optional<TypeId> type = args.size() == 1 ? find_type(call.name) : std::nullopt)
        return typing_.cast(std::move(args[0]), *type, Coercion::kExplicit);
    return typing_.call_function(call.name, std::move(args), expr.position);
}

Expression QueryBinder::bind_aggregate(const syntax::Expr& expr, AggregateKind kind) {
    PendingCall pending;
    {
        const Override no_aggregates(block_->refuses_aggregates, QueryBlock::kInAggregate);
        const Override no_windows(block_->refuses_windows, QueryBlock::kInAggregate);
        pending = bind_aggregate_call(expr, kind);
    }
    const ColumnSet read = columns_aggregated(pending);
    QueryBlock& owner = owner_of(read, *block_);
    if (!owner.refuses_aggregates.empty())
        fail_at(expr.position, sqlstate::kGroupingError, "aggregate functions are not allowed in {}",
                owner.refuses_aggregates);
    for (const PendingCall& other : owner.aggregates) {
        if (read.contains(other.id))
            fail_at(expr.position, sqlstate::kGroupingError, "aggregate function calls cannot be nested");
        if (is_same_call(other, pending)) return reference_to(other.id, query_);
    }
    pending.id = query_.add_column("", pending.call.result);
    return reference_to(owner.aggregates.emplace_back(std::move(pending)).id, query_);
}

PendingCall QueryBinder::bind_aggregate_call(const syntax::Expr& expr, AggregateKind kind) {
    using enum AggregateKind;
    const std::string& name = expr.as<syntax::FunctionCall>()->name;
    const syntax::CallClauses& clauses = clauses_of(expr);
    PendingCall pending{.call = {kind}};
    if (clauses.filter) pending.filter = typing_.argument_of("FILTER", bind(*clauses.filter));
    pending.order = bind_sort_values(clauses.order);
    if (kind >= kPercentileCont) {
        bind_ordered_set(expr, pending);
        return pending;
    }
    if (clauses.within_group)
        fail_at(expr.position, sqlstate::kWrongObjectType,
                "{} is not an ordered-set aggregate, so it cannot have WITHIN GROUP", name);
    if (kind == kCount && expr.args.empty() && !clauses.star)
        fail_at(expr.position, sqlstate::kWrongObjectType,
                "count(*) must be used to call a parameterless aggregate function");

    if (kind == kCount && clauses.distinct && expr.args.size() == 1 &&
        expr.args[0].is(syntax::Construct::kRow)) {
        // A row is never NULL, so a constant is what is counted; the fields only tell rows apart.
        pending = {0,
                   {.kind = kCount, .result = TypeId::kBigint, .distinct = true},
                   {integer_constant(TypeId::kBoolean, 1)},
                   std::move(pending.filter)};
        for (Operand& field : bind_row(expr.args[0]))
            pending.order.push_back({pending.args.emplace_back(typing_.settle(std::move(field)))});
        return pending;
    }
    Operands args = bind_each(expr.args);
    for (const SortValue& key : pending.order) {
        if (clauses.distinct && std::ranges::none_of(args, [&](const Operand& arg) {
                return same_expression(arg.value, key.value);
            })) {
            fail_at(expr.position, sqlstate::kInvalidColumnReference,
                    "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list");
        }
    }
    if (args.size() == 1 && kind == kArrayAgg && args[0].type().is_array)
        fail_at(expr.position, sqlstate::kFeatureNotSupported,
                "an array of several dimensions is not supported");
    if (args.size() == 1 && kind >= kVarPop && kind <= kStddevSamp && is_integer(args[0].type()))
        args[0].value = typing_.cast(std::move(args[0]), TypeId::kNumeric);
    Typing::Choice choice = typing_.choose(name, signatures_of(kind), std::move(args), expr.position);
    pending.args = std::move(choice.args);
    pending.call.result = choice.result;
    pending.call.distinct = clauses.distinct && (kind < kMin || kind > kBoolOr);  // repeats change no extreme
    return pending;
}

void QueryBinder::bind_ordered_set(const syntax::Expr& expr, PendingCall& pending) {
    const std::string& name = expr.as<syntax::FunctionCall>()->name;
    const syntax::CallClauses& clauses = clauses_of(expr);
    AggregateCall& call = pending.call;
    Operands values;
    if (name == "median") {
        if (clauses.distinct || !clauses.order.empty())
            fail_at(expr.position, sqlstate::kFeatureNotSupported,
                    "median with DISTINCT or ORDER BY is not supported");
        values = bind_each(expr.args);
        pending.order.emplace_back();
        call.fraction = Expression{TypeId::kDouble, Constant{0.5}};
    } else {
        if (!clauses.within_group)
            fail_at(expr.position, sqlstate::kWrongObjectType,
                    "WITHIN GROUP is required for ordered-set aggregate {}", name);
        const std::size_t wanted = call.kind == AggregateKind::kMode ? 0 : 1;
        if (expr.args.size() != wanted)
            fail_at(expr.position, sqlstate::kUndefinedFunction, "{} takes {} argument before WITHIN GROUP",
                    name, wanted == 0 ? "no" : "one");
        for (SortValue& key : pending.order) values.push_back({std::move(key.value), expr.position});
        if (wanted == 1) {
            Operand fraction = bind(expr.args[0]);
            const auto* literal = expr.args[0].as<syntax::Literal>();
            const bool is_array =
                fraction.type().is_array || (literal != nullptr && literal->text.starts_with('{'));
            call.fraction = typing_.argument_of(name, std::move(fraction),
                                                is_array ? array_of(TypeId::kDouble) : TypeId::kDouble);
        }
    }
    Typing::Choice choice = typing_.choose(name, signatures_of(call.kind), std::move(values), expr.position);
    pending.args = std::move(choice.args);
    pending.order[0].value = pending.args[0];
    const bool gives_array = call.fraction && call.fraction->type.is_array;
    if (gives_array && choice.result.is_array)
        fail_at(expr.position, sqlstate::kFeatureNotSupported,
                "an array of several dimensions is not supported");
    call.result = gives_array ? array_of(choice.result) : choice.result;
}

}  // namespace sortie::engine
