#include "planner/binder/hypothetical_ranks.hpp"

#include "planner/plan/conditions.hpp"
#include "planner/plan/expression_parts.hpp"

namespace sortie::engine {
namespace {

Expression comes_before(std::span<const SortValue> keys, std::span<const Expression> values, bool if_tied) {
    Expression test{TypeId::kBoolean, Case{}};
    for (std::size_t i = 0; i < keys.size(); ++i) {
        const auto& [key, direction] = keys[i];
        test.args.push_back(negation_of(predicate_call(Meaning::kNotDistinct, {key, values[i]})));
        // The comparison is NULL if just one of them is.
        test.args.push_back(
            {TypeId::kBoolean,
             Coalesce{},
             {predicate_call(direction.descending ? Meaning::kGreater : Meaning::kLess, {key, values[i]}),
              predicate_call(direction.nulls_first ? Meaning::kIsNull : Meaning::kIsNotNull, {key})}});
    }
    test.args.push_back(integer_constant(TypeId::kBoolean, if_tied));
    return test;
}

}  // namespace

Expression hypothetical_rank(WindowKind kind, std::span<const SortValue> keys,
                             std::span<const Expression> values, Typing& typing,
                             const std::function<Expression(PendingCall)>& add) {
    const auto apply = [&](std::string_view op, Expression a, Expression b) {
        return typing.call_operator(op, {{std::move(a)}, {std::move(b)}}, 0);
    };
    const auto real = [&](Expression count) { return typing.cast({std::move(count)}, TypeId::kDouble); };
    const Expression one = integer_constant(TypeId::kBigint, 1);
    const PendingCall count_all{0, {AggregateKind::kCount, TypeId::kBigint}};

    PendingCall count_before = count_all;
    count_before.filter = comes_before(keys, values, kind == WindowKind::kCumeDist);
    if (kind == WindowKind::kDenseRank) {
        count_before.call.distinct = true;
        count_before.args = {one};
        count_before.order.assign(keys.begin(), keys.end());
    }
    const Expression before = add(std::move(count_before));
    if (is_ranking(kind)) return apply("+", before, one);
    const Expression all = add(count_all);
    if (kind == WindowKind::kCumeDist)
        return apply("/", real(apply("+", before, one)), real(apply("+", all, one)));
    return apply("/", real(before),
                 real({TypeId::kBigint, Case{}, {predicate_call(Meaning::kLess, {all, one}), one, all}}));
}

}  // namespace sortie::engine
