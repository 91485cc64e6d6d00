#include "planner/binder/aggregate_binder.hpp"

#include <algorithm>

#include "planner/binder/collating.hpp"
#include "planner/binder/hypothetical_ranks.hpp"
#include "planner/binder/json_calls.hpp"
#include "planner/binder/override.hpp"
#include "planner/plan/conditions.hpp"
#include "planner/plan/same_expression.hpp"
#include "planner/plan/traversal.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

ColumnSet columns_aggregated(const PendingCall& call) {
    ColumnSet read = columns_read(call.args);
    if (call.filter) read.merge(columns_read(*call.filter));
    for (const SortValue& key : call.order) read.merge(columns_read(key.value));
    return read;
}

bool supplies_any(const QueryBlock& block, const ColumnSet& read) {
    return block.has_aggregate_among(read) ||
           std::ranges::any_of(read, [&](ColumnId id) { return block.scope.find(id) != nullptr; });
}

/// An aggregate belongs to the innermost query whose columns or aggregates it reads.
QueryBlock& owner_of(const ColumnSet& read, QueryBlock& innermost) {
    for (QueryBlock* block = &innermost; block != nullptr; block = block->outer) {
        if (supplies_any(*block, read)) return *block;
    }
    return innermost;
}

/// While it lives, the block is among an aggregate's arguments.
struct InAggregate {
    explicit InAggregate(QueryBlock& block)
        : no_aggregates(block.refuses_aggregates, QueryBlock::kInAggregate),
          no_windows(block.refuses_windows, QueryBlock::kInAggregate),
          no_sets(block.refuses_sets, QueryBlock::kInAggregate) {}

    Override<std::string_view> no_aggregates;
    Override<std::string_view> no_windows;
    Override<std::string_view> no_sets;
};

/// Has the call compare its texts by their collations, and with DISTINCT sort by every argument.
void make_keys(PendingCall& pending, std::size_t position, const Query& query) {
    using enum AggregateKind;
    AggregateCall& call = pending.call;
    const bool is_arg_extreme = call.kind == kArgMin || call.kind == kArgMax;
    if (is_arg_extreme) pending.args[1] = order_key(std::move(pending.args[1]), query);
    pending.collation = collation_among(pending.args, query);
    for (SortValue& key : pending.order) key.value = order_key(std::move(key.value), query);
    for (Expression& arg : call.distinct ? std::span(pending.args) : std::span<Expression>()) {
        if (call.kind == kCount) arg = equality_key(std::move(arg), query);
        if (pending.order.empty() || !arg.as<Constant>())
            pending.order.push_back({call.kind == kCount ? arg : order_key(arg, query)});
    }

    if (call.kind != kMin && call.kind != kMax && !properties_of(call.kind).is_ordered_set) return;
    equality_key({pending.args[0].type}, nullptr);  // which refuses json
    const Collation* collation = settled(pending.collation, query);
    if (collation == nullptr) return;
    if (call.kind == kMode && !collation->is_deterministic)
        fail_unsupported(position, "mode under a nondeterministic collation");
    pending.is_keyed = true;
    pending.args[0] = keyed_text(std::move(pending.args[0]), *collation);
    if (properties_of(call.kind).is_ordered_set) pending.order[0].value = pending.args[0];
    call.result = call.result.is_array ? array_of(TypeId::kBytea) : TypeId::kBytea;
}

}  // namespace

Expression AggregateBinder::bind_aggregate(const syntax::Expr& expr, AggregateKind kind) {
    std::optional<InAggregate> inside(*block_);
    PendingCall pending = bind_aggregate_call(expr, kind);
    inside.reset();
    return add_call(std::move(pending), expr.position);
}

Expression AggregateBinder::bind_hypothetical(const syntax::Expr& expr, WindowKind kind) {
    const syntax::CallClauses& clauses = clauses_of(expr);
    if (expr.args.size() != clauses.order.size())
        fail_at(expr.position, sqlstate::kUndefinedFunction,
                "{} takes an argument for each of its ordering columns", window_function_name(kind));
    std::optional<InAggregate> inside(*block_);
    std::vector<SortValue> keys = bind_sort_values(clauses.order);
    std::vector<Expression> values;
    for (Operand& value : operands_.bind_each(expr.args)) {
        Expression& key = keys[values.size()].value;
        std::vector<Expression> sides = comparable(
            Meaning::kLess, typing_.unify({{key, expr.position}, std::move(value)}, "WITHIN GROUP"), query_);
        key = std::move(sides[0]);
        values.push_back(std::move(sides[1]));
    }
    const auto filter = clauses.filter
                            ? Conjuncts{typing_.argument_of("FILTER", operands_.bind(*clauses.filter))}
                            : Conjuncts();
    inside.reset();

    return hypothetical_rank(kind, keys, values, typing_, [&](PendingCall count) {
        Conjuncts tests = filter;
        std::ranges::move(take_conjuncts(count.filter), std::back_inserter(tests));
        count.filter = join_conjuncts(std::move(tests));
        std::ranges::copy(values,
                          std::back_inserter(owner_of(columns_aggregated(count), *block_).direct_arguments));
        return add_call(std::move(count), expr.position);
    });
}

Expression AggregateBinder::bind_grouping(const syntax::Expr& expr) {
    constexpr std::size_t kMostArguments = 31;  // a bit of an integer for each
    if (expr.args.empty()) fail_at(expr.position, sqlstate::kSyntaxError, "GROUPING must have an argument");
    if (expr.args.size() > kMostArguments)
        fail_at(expr.position, sqlstate::kTooManyArguments, "GROUPING must have fewer than 32 arguments");
    PendingGrouping grouping{query_.add_column("", TypeId::kInteger), {}, expr.position};
    ColumnSet read;
    for (Operand& arg : operands_.bind_each(expr.args))
        read.merge(columns_read(grouping.args.emplace_back(typing_.settle(std::move(arg)))));
    QueryBlock& owner = owner_of(read, *block_);
    if (!owner.refuses_aggregates.empty())
        fail_at(expr.position, sqlstate::kGroupingError, "grouping operations are not allowed in {}",
                owner.refuses_aggregates);
    for (const PendingGrouping& other : owner.groupings) {
        if (std::ranges::equal(other.args, grouping.args, same_expression))
            return reference_to(other.id, query_);
    }
    return reference_to(owner.groupings.emplace_back(std::move(grouping)).id, query_);
}

Expression AggregateBinder::add_call(PendingCall pending, std::size_t position) {
    const ColumnSet read = columns_aggregated(pending);
    QueryBlock& owner = owner_of(read, *block_);
    if (!owner.refuses_aggregates.empty())
        fail_at(position, sqlstate::kGroupingError, "aggregate functions are not allowed in {}",
                owner.refuses_aggregates);
    const ColumnSet read_directly =
        pending.call.fraction ? columns_read(*pending.call.fraction) : ColumnSet();
    if (owner.has_aggregate_among(read) || owner.has_aggregate_among(read_directly))
        fail_at(position, sqlstate::kGroupingError, "aggregate function calls cannot be nested");
    for (const QueryBlock* inner = block_; inner != &owner; inner = inner->outer) {
        if (supplies_any(*inner, read_directly))
            fail_at(position, sqlstate::kGroupingError,
                    "outer-level aggregate cannot contain a lower-level variable in its direct arguments");
    }
    for (const PendingCall& other : owner.aggregates) {
        if (is_same_call(other, pending) && block_->may_share(pending)) return result_of(other, query_);
    }
    add_result_column(pending, query_);
    return result_of(owner.aggregates.emplace_back(std::move(pending)), query_);
}

PendingCall AggregateBinder::bind_aggregate_call(const syntax::Expr& expr, AggregateKind kind) {
    const syntax::CallClauses& clauses = clauses_of(expr);
    PendingCall pending{.call = {kind}};
    if (clauses.filter) pending.filter = typing_.argument_of("FILTER", operands_.bind(*clauses.filter));
    pending.order = bind_sort_values(clauses.order);
    properties_of(kind).is_ordered_set ? bind_ordered_set(expr, pending) : bind_arguments(expr, pending);
    make_keys(pending, expr.position, query_);
    return pending;
}

void AggregateBinder::bind_arguments(const syntax::Expr& expr, PendingCall& pending) {
    using enum AggregateKind;
    const std::string& name = expr.as<syntax::FunctionCall>()->name;
    const syntax::CallClauses& clauses = clauses_of(expr);
    const AggregateKind kind = pending.call.kind;
    const AggregateProperties& properties = properties_of(kind);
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
            pending.order.push_back({typing_.settle(std::move(field))});
        return;
    }
    Operands args = kind != kHost && is_json_aggregate(name)
                        ? list_of(bind_gathered_json(expr, {operands_, typing_, *block_, query_}))
                        : operands_.bind_each(expr.args);
    for (const SortValue& key : pending.order) {
        if (clauses.distinct && std::ranges::none_of(args, [&](const Operand& arg) {
                return same_expression(arg.value, key.value);
            })) {
            fail_at(expr.position, sqlstate::kInvalidColumnReference,
                    "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list");
        }
    }
    pending.call.distinct = clauses.distinct && !properties.ignores_repeats;
    if (kind == kHost) return choose_host_aggregate(expr, std::move(args), pending);
    if (args.size() == 1 && kind == kArrayAgg && args[0].type().is_array)
        fail_unsupported(expr.position, "an array of several dimensions");
    if (args.size() == 1 && properties.takes_integers_as_numeric && is_integer(args[0].type()))
        args[0].value = typing_.cast(std::move(args[0]), TypeId::kNumeric);
    std::optional<Expression> key;
    if (kind == kArgMin || kind == kArgMax) {
        if (args.size() != 2)
            fail_at(expr.position, sqlstate::kUndefinedFunction, "{} takes two arguments", name);
        key = typing_.settle(std::move(args.back()));
        args = list_of(Operand{typing_.settle(std::move(args[0]))});
    }
    Typing::Choice choice = typing_.choose(name, signatures_of(kind), std::move(args), expr.position);
    pending.args = std::move(choice.args);
    if (key) pending.args.push_back(std::move(*key));
    pending.call.result = choice.result;
}

void AggregateBinder::choose_host_aggregate(const syntax::Expr& expr, Operands args, PendingCall& pending) {
    const std::string& name = expr.as<syntax::FunctionCall>()->name;
    const std::vector<const HostAggregate*> hosts = typing_.host_aggregates(name);
    std::vector<Signature> signatures;
    signatures.reserve(hosts.size());
    for (const HostAggregate* host : hosts) signatures.push_back({host->parameters, host->result});
    Typing::Choice choice = typing_.choose(name, signatures, std::move(args), expr.position);
    pending.args = std::move(choice.args);
    pending.call.result = choice.result;
    pending.call.host = hosts[choice.index];
    if (pending.call.host->can_combine) pending.call.kind = AggregateKind::kCombiningHost;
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
    std::span<const syntax::Expr> direct = expr.args;
    // DuckDB's spellings have the value for their first argument.
    if (name == "median" || name.starts_with("quantile") ||
        (name == "mode" && !clauses.within_group && !direct.empty())) {
        if (clauses.distinct || !clauses.order.empty())
            fail_unsupported(expr.position, name + " with DISTINCT or ORDER BY");
        values = operands_.bind_each(
            direct.first(name == "median" ? direct.size() : std::min<std::size_t>(direct.size(), 1)));
        direct = direct.subspan(values.size());
        pending.order.emplace_back();
    } else if (!clauses.within_group) {
        fail_at(expr.position, sqlstate::kWrongObjectType,
                "WITHIN GROUP is required for ordered-set aggregate {}", name);
    } else {
        for (SortValue& key : pending.order) values.push_back({std::move(key.value), expr.position});
    }
    const std::size_t wanted = properties_of(call.kind).is_percentile && name != "median" ? 1 : 0;
    if (direct.size() != wanted)
        fail_at(expr.position, sqlstate::kUndefinedFunction, "{} takes {} argument {}", name,
                wanted == 0 ? "no" : "one", clauses.within_group ? "before WITHIN GROUP" : "after its value");
    if (name == "median") call.fraction = Expression{TypeId::kDouble, Constant{0.5}};
    if (wanted == 1) {
        Operand fraction = operands_.bind(direct[0]);
        const auto* literal = direct[0].as<syntax::Literal>();
        const bool is_array =
            fraction.type().is_array || (literal != nullptr && literal->text.starts_with('{'));
        call.fraction = typing_.argument_of(name, std::move(fraction),
                                            is_array ? array_of(TypeId::kDouble) : TypeId::kDouble);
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
