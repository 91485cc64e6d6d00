#include "planner/binder/query_block.hpp"

#include <algorithm>

#include "planner/binder/projection.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

bool same_if_any(const std::optional<Expression>& a, const std::optional<Expression>& b) {
    return a && b ? same_expression(*a, *b) : !a && !b;
}

bool same_bound(const FrameBound& a, const FrameBound& b) {
    return a.kind == b.kind && same_if_any(a.offset, b.offset);
}

}  // namespace

bool is_volatile(const PendingCall& call) {
    const auto varies = [](const Expression& value) { return is_volatile(value); };
    return std::ranges::any_of(call.args, varies) ||
           std::ranges::any_of(call.order, varies, &SortValue::value) ||
           (call.filter && varies(*call.filter)) || (call.call.fraction && varies(*call.call.fraction));
}

bool is_same_call(const PendingCall& a, const PendingCall& b) {
    return a.call.kind == b.call.kind && a.call.distinct == b.call.distinct &&
           std::ranges::equal(a.args, b.args, same_expression) && same_if_any(a.filter, b.filter) &&
           same_if_any(a.call.fraction, b.call.fraction) &&
           std::ranges::equal(a.order, b.order, [](const SortValue& x, const SortValue& y) {
               return x.direction == y.direction && same_expression(x.value, y.value);
           });
}

bool is_same_window_call(const PendingWindow& a, const PendingWindow& b) {
    return a.kind == b.kind && is_same_call(a.function, b.function) &&
           std::ranges::equal(a.partition, b.partition, same_expression) && a.frame.range == b.frame.range &&
           same_bound(a.frame.start, b.frame.start) && same_bound(a.frame.end, b.frame.end);
}

bool QueryBlock::is_read_by(const Expression& expression) const {
    return std::ranges::any_of(columns_read(expression),
                               [&](ColumnId id) { return scope.find(id) != nullptr; });
}

}  // namespace sortie::engine
