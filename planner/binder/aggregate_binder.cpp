#include "planner/binder/aggregate_binder.hpp"

#include <algorithm>

#include "planner/binder/override.hpp"
#include "planner/binder/projection.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/traversal.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

ColumnSet columns_aggregated(const PendingCall& call) {
    ColumnSet read = call.filter ? columns_read(*call.filter) : ColumnSet();
    for (const Expression& arg : call.args) read.merge(columns_read(arg));
    for (const SortValue& key : call.order) read.merge(columns_read(key.value));
    return read;
}

bool reads_aggregate_of(const QueryBlock& block, const ColumnSet& read) {
    return std::ranges::any_of(block.aggregates,
                               [&](const PendingCall& call) { return read.contains(call.id); });
}

bool supplies_any(const QueryBlock& block, const ColumnSet& read) {
    return reads_aggregate_of(block, read) ||
           std::ranges::any_of(read, [&](ColumnId id) { return block.scope.find(id) != nullptr; });
}

/// An aggregate belongs to the innermost query whose columns or aggregates it reads.
QueryBlock& owner_of(const ColumnSet& read, QueryBlock& innermost) {
    for (QueryBlock* block = &innermost; block != nullptr; block = block->outer) {
        if (supplies_any(*block, read)) return *block;
    }
    return innermost;
}

}  // namespace

Expression AggregateBinder::bind_aggregate(const syntax::Expr& expr, AggregateKind kind) {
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
    const ColumnSet read_directly =
        pending.call.fraction ? columns_read(*pending.call.fraction) : ColumnSet();
    if (reads_aggregate_of(owner, read) || reads_aggregate_of(owner, read_directly))
        fail_at(expr.position, sqlstate::kGroupingError, "aggregate function calls cannot be nested");
    for (const QueryBlock* inner = block_; inner != &owner; inner = inner->outer) {
        if (supplies_any(*inner, read_directly))
            fail_at(expr.position, sqlstate::kGroupingError,
                    "outer-level aggregate cannot contain a lower-level variable in its direct arguments");
    }
    for (const PendingCall& other : owner.aggregates) {
        if (is_same_call(other, pending) && block_->may_share(pending)) return reference_to(other.id, query_);
    }
    pending.id = query_.add_column("", pending.call.result);
    return reference_to(owner.aggregates.emplace_back(std::move(pending)).id, query_);
}

PendingCall AggregateBinder::bind_aggregate_call(const syntax::Expr& expr, AggregateKind kind) {
    using enum AggregateKind;
    const std::string& name = expr.as<syntax::FunctionCall>()->name;
    const syntax::CallClauses& clauses = clauses_of(expr);
    PendingCall pending{.call = {kind}};
    if (clauses.filter) pending.filter = typing_.argument_of("FILTER", operands_.bind(*clauses.filter));
    pending.order = bind_sort_values(clauses.order);
    const AggregateProperties& properties = properties_of(kind);
    if (properties.is_ordered_set) {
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
        for (Operand& field : operands_.bind_row(expr.args[0]))
            pending.order.push_back({pending.args.emplace_back(typing_.settle(std::move(field)))});
        return pending;
    }
    Operands args = operands_.bind_each(expr.args);
    for (const SortValue& key : pending.order) {
        if (clauses.distinct && std::ranges::none_of(args, [&](const Operand& arg) {
                return same_expression(arg.value, key.value);
            })) {
            fail_at(expr.position, sqlstate::kInvalidColumnReference,
                    "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list");
        }
    }
    if (args.size() == 1 && kind == kArrayAgg && args[0].type().is_array)
        fail_unsupported(expr.position, "an array of several dimensions");
    if (args.size() == 1 && properties.takes_integers_as_numeric && is_integer(args[0].type()))
        args[0].value = typing_.cast(std::move(args[0]), TypeId::kNumeric);
    Typing::Choice choice = typing_.choose(name, signatures_of(kind), std::move(args), expr.position);
    pending.args = std::move(choice.args);
    pending.call.result = choice.result;
    pending.call.distinct = clauses.distinct && !properties.ignores_repeats;
    return pending;
}

std::vector<SortValue> AggregateBinder::bind_sort_values(const std::vector<syntax::SortItem>& items) {
    if (items.size() > kMaxColumns)
        fail_at(items[0].expr.position, sqlstate::kTooManyColumns, "ORDER BY has too many entries");
    std::vector<SortValue> values;
    values.reserve(items.size());
    for (const syntax::SortItem& item : items)
        values.push_back({typing_.settle(operands_.bind(item.expr)), item.direction});
    return values;
}

void AggregateBinder::bind_ordered_set(const syntax::Expr& expr, PendingCall& pending) {
    const std::string& name = expr.as<syntax::FunctionCall>()->name;
    const syntax::CallClauses& clauses = clauses_of(expr);
    AggregateCall& call = pending.call;
    Operands values;
    if (name == "median") {
        if (clauses.distinct || !clauses.order.empty())
            fail_unsupported(expr.position, "median with DISTINCT or ORDER BY");
        values = operands_.bind_each(expr.args);
        pending.order.emplace_back();
        call.fraction = Expression{TypeId::kDouble, Constant{0.5}};
    } else {
        if (!clauses.within_group)
            fail_at(expr.position, sqlstate::kWrongObjectType,
                    "WITHIN GROUP is required for ordered-set aggregate {}", name);
        const std::size_t wanted = properties_of(call.kind).is_percentile ? 1 : 0;
        if (expr.args.size() != wanted)
            fail_at(expr.position, sqlstate::kUndefinedFunction, "{} takes {} argument before WITHIN GROUP",
                    name, wanted == 0 ? "no" : "one");
        for (SortValue& key : pending.order) values.push_back({std::move(key.value), expr.position});
        if (wanted == 1) {
            Operand fraction = operands_.bind(expr.args[0]);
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
        fail_unsupported(expr.position, "an array of several dimensions");
    call.result = gives_array ? array_of(choice.result) : choice.result;
}

}  // namespace sortie::engine
