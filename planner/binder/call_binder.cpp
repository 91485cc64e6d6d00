#include "planner/binder/call_binder.hpp"

#include <algorithm>

#include "planner/binder/function_names.hpp"
#include "planner/binder/json_calls.hpp"
#include "planner/binder/override.hpp"
#include "planner/binder/set_calls.hpp"
#include "planner/parser/parser.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/same_expression.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// make_interval's arguments are all optional, and may be named.
Operands interval_arguments(Operands given, const std::vector<std::string>& names) {
    constexpr auto kNames =
        std::to_array<std::string_view>({"years", "months", "weeks", "days", "hours", "mins", "secs"});
    Operands all(std::max(kNames.size(), given.size()), {integer_constant(TypeId::kInteger, 0)});
    for (std::size_t i = 0; i < given.size(); ++i) {
        const bool is_named = i < names.size() && !names[i].empty();
        const std::size_t place = is_named ? position_of(kNames, names[i]) : i;
        if (is_named && place == kNames.size())
            fail_at(given[i].position, sqlstate::kUndefinedFunction, "make_interval has no argument \"{}\"",
                    names[i]);
        all[place] = std::move(given[i]);
    }
    return all;
}

std::optional<AggregateKind> aggregate_behind(std::string_view name) {
    return is_json_aggregate(name) ? AggregateKind::kArrayAgg : find_aggregate(name);
}

void note_sequence_call(const Operands& args, Query& query) {
    const auto* constant = args.empty() ? nullptr : args[0].value.as<Constant>();
    const auto* text = constant != nullptr ? std::get_if<std::string>(&constant->value) : nullptr;
    const std::string name = text != nullptr ? to_lower(text->substr(text->rfind('.') + 1)) : "";
    std::vector<std::string>& named = query.sequences_named;
    query.goes_row_by_row |= contains(named, name) || contains(named, "") || (name.empty() && !named.empty());
    add_once(named, name);
}

/// The type that pg_input_is_valid() is asked about.
Type type_named_by(const Operand& name) {
    const auto* constant = name.value.as<Constant>();
    if (constant == nullptr || !std::holds_alternative<std::string>(constant->value))
        fail_unsupported(name.position, "a type's name that is not a constant");
    return parse_type_name(std::get<std::string>(constant->value));
}

}  // namespace

Expression CallBinder::bind_call(const syntax::Expr& expr, const syntax::FunctionCall& call) {
    constexpr std::size_t kMostCalls = 2 * kMaxColumns;  // each new one is compared with the others
    if (block_->aggregates.size() + block_->windows.size() + block_->set_calls.size() +
            block_->groupings.size() >
        kMostCalls)
        fail_at(expr.position, sqlstate::kTooManyColumns,
                "a query can have at most {} aggregates and window calls", kMostCalls);
    const syntax::CallClauses& clauses = clauses_of(expr);
    if (!clauses.argument_names.empty() && call.name != "make_interval")
        fail_at(expr.position, sqlstate::kFeatureNotSupported, "named arguments of {} are not supported",
                call.name);
    if (clauses.ignores_nulls && !clauses.over)
        fail_at(expr.position, sqlstate::kSyntaxError,
                "RESPECT NULLS and IGNORE NULLS are only for window functions");
    if (clauses.over) return bind_call_with_over(expr, call);
    if (!typing_.host_aggregates(call.name).empty())
        return aggregates_.bind_aggregate(expr, AggregateKind::kHost);
    if (!call.clauses && typing_.is_host_function(call.name) && !hides_host_function(call.name))
        return bind_scalar_call(expr, call);
    if (const std::optional<AggregateKind> kind = aggregate_behind(call.name))
        return finish_json_aggregate(expr, aggregates_.bind_aggregate(expr, *kind), json_scope());
    if (call.name == "grouping" && !call.clauses) return aggregates_.bind_grouping(expr);
    if (const std::optional<WindowKind> kind = find_window_function(call.name)) {
        if (clauses.within_group && is_among(call.name, "rank dense_rank percent_rank cume_dist"))
            return aggregates_.bind_hypothetical(expr, *kind);
        fail_at(expr.position, sqlstate::kWrongObjectType, "window function {} requires an OVER clause",
                call.name);
    }
    if (returns_set(call.name)) return bind_set_returning_call(expr);
    Expression result = bind_scalar_call(expr, call);
    if (clauses.star || clauses.distinct || clauses.filter || !clauses.order.empty())
        fail_at(expr.position, sqlstate::kWrongObjectType, "{} is not an aggregate function", call.name);
    return result;
}

Expression CallBinder::bind_set_returning_call(const syntax::Expr& expr) {
    if (!block_->refuses_sets.empty())
        fail_at(expr.position, sqlstate::kFeatureNotSupported,
                "set-returning functions are not allowed in {}", block_->refuses_sets);
    std::vector<PendingSetCall> columns = bind_set_calls(expr, expr.args, operands_, typing_, query_);
    if (columns.size() > 1) fail_unsupported(expr.position, "a function that returns rows, outside FROM,");
    PendingSetCall& call = columns[0];
    for (const PendingSetCall& other : block_->set_calls) {
        const bool may_share =
            block_->may_repeat_calls ||
            std::ranges::none_of(call.args, [](const Expression& arg) { return is_volatile(arg); });
        if (may_share && other.name == call.name &&
            std::ranges::equal(other.args, call.args, same_expression))
            return reference_to(other.id, query_);
    }
    return reference_to(block_->set_calls.emplace_back(std::move(call)).id, query_);
}

Expression CallBinder::bind_call_with_over(const syntax::Expr& expr, const syntax::FunctionCall& call) {
    if (!block_->refuses_windows.empty())
        fail_at(expr.position,
                block_->refuses_windows == QueryBlock::kInAggregate ? sqlstate::kGroupingError
                                                                    : sqlstate::kWindowingError,
                "window functions are not allowed in {}", block_->refuses_windows);
    const Override no_windows(block_->refuses_windows, "another window function");
    if (!typing_.host_aggregates(call.name).empty())
        return windows_.bind_window_call(expr, WindowKind::kAggregate, AggregateKind::kHost);
    const std::optional<AggregateKind> aggregate = aggregate_behind(call.name);
    const std::optional<WindowKind> kind =
        aggregate ? WindowKind::kAggregate : find_window_function(call.name);
    if (!kind) {
        bind_scalar_call(expr, call);
        fail_at(expr.position, sqlstate::kWrongObjectType,
                "OVER specified, but {} is not a window function nor an aggregate function", call.name);
    }
    return finish_json_aggregate(expr, windows_.bind_window_call(expr, *kind, aggregate), json_scope());
}

Expression CallBinder::bind_scalar_call(const syntax::Expr& expr, const syntax::FunctionCall& call) {
    if (makes_json(expr) && (call.clauses || !typing_.is_host_function(call.name)))
        return bind_json_call(expr, json_scope());
    if (!is_among(call.name, "pg_typeof pg_input_is_valid") && (call.name != "json" || expr.args.size() != 1))
        typing_.refuse_missing_function(call.name, expr.position);
    Operands args = operands_.bind_each(expr.args);
    if (call.name == "coalesce" && !args.empty()) {
        std::vector<Expression> values = typing_.unify(std::move(args), "COALESCE");
        for (const Expression& value : values) block_->refuse_set_calls_in(value, "COALESCE", expr.position);
        return values.size() == 1 ? std::move(values[0])
                                  : Expression{values[0].type, Coalesce{}, std::move(values)};
    }
    if (call.name == "nullif" && args.size() == 2) {
        const Type compared = Typing::comparison_type(args[0].type(), args[1].type(), "=", expr.position);
        if (args[0].type().id == TypeId::kUnknown || args[0].type().form() != compared.form())
            args[0].value = typing_.cast(std::move(args[0]), compared);
        return operands_.sharing(list_of(std::move(args[0])), [&](const Operands& value) {
            const Type type = value[0].type();
            return Expression{
                type, Case{},
                list_of(typing_.compare(Meaning::kEqual, value[0], std::move(args[1]), expr.position),
                        Expression{type, Constant{}}, value[0].value)};
        });
    }
    if (call.name == "pg_typeof" && args.size() == 1)
        return {TypeId::kText, Constant{type_name(without_modifiers(args[0].type()))}};
    if (is_among(call.name, "quote_literal quote_nullable") && args.size() == 1)
        args[0].value = typing_.cast(std::move(args[0]), TypeId::kText, Coercion::kExplicit);
    if (call.name == "substring" && args.size() == 3 &&
        std::ranges::all_of(
            args,
            [](const Operand& arg) { return is_string(arg.type()) || arg.type().id == TypeId::kUnknown; }) &&
        !expr.args[1].as<syntax::Parameter>())
        args = {args[0], {typing_.call_function("similar_to_escape", {args[1], args[2]}, expr.position)}};
    if (call.name == "make_interval")
        args = interval_arguments(std::move(args), clauses_of(expr).argument_names);
    if (call.name == "pg_input_is_valid" && args.size() == 2) {
        args[1].value = {type_named_by(args[1]), Constant{}};
        return typing_.call_function("IS VALID", std::move(args), expr.position);
    }
    if (is_among(call.name, "nextval currval setval lastval")) note_sequence_call(args, query_);
    if (is_among(call.name, "nextval currval setval") && !args.empty() &&
        !typing_.is_host_function(call.name)) {
        query_.changes_sequences |= call.name != "currval";
        auto* name = std::get_if<Constant>(&args[0].value.node);
        auto* text =
            name != nullptr && !typing_.sees_temporary ? std::get_if<std::string>(&name->value) : nullptr;
        if (text != nullptr && parse_object_name(*text).schema == syntax::Schema::kUnsaid)
            text->insert(0, "public.");
    }
    if (const std::optional<TypeId> type =
            args.size() == 1 && !(typing_.is_host_function(call.name) &&
                                  is_among(call.name, "time uuid bpchar json jsonb"))
                ? find_type(call.name)
                : std::nullopt)
        return typing_.cast(std::move(args[0]), *type, Coercion::kExplicit);
    return typing_.call_function(call.name, std::move(args), expr.position);
}

}  // namespace sortie::engine
