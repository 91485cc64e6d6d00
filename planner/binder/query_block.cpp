#include "planner/binder/query_block.hpp"

#include <algorithm>

#include "planner/binder/collating.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/same_expression.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

bool same_if_any(const std::optional<Expression>& a, const std::optional<Expression>& b) {
    return a && b ? same_expression(*a, *b) : !a && !b;
}

bool same_bound(const FrameBound& a, const FrameBound& b) {
    return a.kind == b.kind && same_if_any(a.offset, b.offset);
}

bool same_order(std::span<const SortValue> a, std::span<const SortValue> b) {
    return std::ranges::equal(a, b, [](const SortValue& x, const SortValue& y) {
        return x.direction == y.direction && same_expression(x.value, y.value);
    });
}

}  // namespace

void add_result_column(PendingCall& call, Query& query) {
    call.id = query.add_column("", call.call.result);
    query.columns[call.id].collation = call.collation;
}

Expression result_of(const PendingCall& call, const Query& query) {
    return call.is_keyed ? text_of_key(reference_to(call.id, query), call.collation)
                         : reference_to(call.id, query);
}

bool is_volatile(const PendingCall& call) {
    const auto varies = [](const Expression& value) { return is_volatile(value); };
    return std::ranges::any_of(call.args, varies) ||
           std::ranges::any_of(call.order, varies, &SortValue::value) ||
           (call.filter && varies(*call.filter)) || (call.call.fraction && varies(*call.call.fraction));
}

bool is_same_call(const PendingCall& a, const PendingCall& b) {
    return a.call.kind == b.call.kind && a.call.host == b.call.host && a.call.distinct == b.call.distinct &&
           std::ranges::equal(a.args, b.args, same_expression) && same_if_any(a.filter, b.filter) &&
           same_if_any(a.call.fraction, b.call.fraction) && same_order(a.order, b.order);
}

bool is_same_window_call(const PendingWindow& a, const PendingWindow& b) {
    return a.kind == b.kind && is_same_call(a.function, b.function) &&
           std::ranges::equal(a.partition, b.partition, same_expression) && same_order(a.order, b.order) &&
           a.ignores_nulls == b.ignores_nulls && a.frame.unit == b.frame.unit &&
           a.frame.exclusion == b.frame.exclusion && same_bound(a.frame.start, b.frame.start) &&
           same_bound(a.frame.end, b.frame.end);
}

bool QueryBlock::is_read_by(const Expression& expression) const {
    return std::ranges::any_of(columns_read(expression),
                               [&](ColumnId id) { return scope.find(id) != nullptr; });
}

bool QueryBlock::has_aggregate_among(const ColumnSet& columns) const {
    const auto is_among_them = [&](const auto& call) { return columns.contains(call.id); };
    return std::ranges::any_of(aggregates, is_among_them) || std::ranges::any_of(groupings, is_among_them);
}

bool QueryBlock::has_window_among(const ColumnSet& columns) const {
    return std::ranges::any_of(windows,
                               [&](const PendingWindow& call) { return columns.contains(call.function.id); });
}

void QueryBlock::refuse_set_calls_in(const Expression& value, std::string_view construct,
                                     std::size_t position) const {
    if (!set_calls.empty() && has_set_call_among(columns_read(value)))
        fail_at(position, sqlstate::kFeatureNotSupported, "set-returning functions are not allowed in {}",
                construct);
}

bool QueryBlock::has_set_call_among(const ColumnSet& columns) const {
    return std::ranges::any_of(set_calls,
                               [&](const PendingSetCall& call) { return columns.contains(call.id); });
}

}  // namespace sortie::engine
