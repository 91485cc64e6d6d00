#include "planner/binder/window_binder.hpp"

#include <algorithm>

#include "planner/binder/collating.hpp"
#include "planner/binder/override.hpp"
#include "planner/plan/rewriting.hpp"
#include "types/failure.hpp"
#include "types/functions/frame_keys.hpp"

namespace sortie::engine {
namespace {

/// The specification that each part of a window comes from, once names are followed.
struct WindowParts {
    const syntax::WindowSpec* partition;
    const syntax::WindowSpec* order;
    const syntax::WindowSpec* frame;
};

WindowParts follow_window_names(const syntax::WindowSpec& own, const syntax::Select& select) {
    WindowParts parts{&own, &own, &own};
    // A named window can build only on those before it.
    auto visible_end = select.windows.end();
    for (const syntax::WindowSpec* spec = &own; !spec->base.empty();) {
        const auto is_base = [&](const auto& entry) { return entry.first == spec->base; };
        const auto found = std::find_if(select.windows.begin(), visible_end, is_base);
        if (found == visible_end)
            fail_at(spec->position, sqlstate::kUndefinedObject, "window \"{}\" does not exist", spec->base);
        const auto refuse = [&](std::string_view problem) {
            fail_at(spec->position, sqlstate::kWindowingError, "window \"{}\" {}", spec->base, problem);
        };
        const syntax::WindowSpec& base = found->second;
        if (std::ranges::count_if(select.windows, is_base) > 1) refuse("is already defined");
        if (!spec->partition.empty()) refuse("cannot have its PARTITION BY clause overridden");
        if (!parts.order->order.empty() && !base.order.empty())
            refuse("cannot have its ORDER BY clause overridden");
        if (!spec->is_only_name && base.has_frame) refuse("cannot be copied because it has a frame clause");
        parts = {&base, parts.order->order.empty() ? &base : parts.order,
                 spec->is_only_name ? &base : parts.frame};
        visible_end = found;
        spec = &base;
    }
    return parts;
}

Type range_offset_type(Type key, std::size_t position) {
    if (is_integer(key)) return TypeId::kBigint;
    if (is_number(key)) return key.form() == Form::kFloat ? TypeId::kDouble : TypeId::kNumeric;
    if (is_datetime(key) || key.is(TypeId::kInterval) || key.is(TypeId::kTime)) return TypeId::kInterval;
    fail_at(position, sqlstate::kFeatureNotSupported,
            "RANGE with offset PRECEDING/FOLLOWING is not supported for column type {}", type_name(key));
}

}  // namespace

Expression WindowBinder::bind_window_call(const syntax::Expr& expr, WindowKind kind,
                                          std::optional<AggregateKind> aggregate) {
    const auto& call = *expr.as<syntax::FunctionCall>();
    const syntax::CallClauses& clauses = *call.clauses;
    const char* refused = clauses.ignores_nulls && !fetches_value(kind) ? "RESPECT NULLS or IGNORE NULLS here"
                          : aggregate                                   ? nullptr
                          : clauses.distinct                            ? "DISTINCT without an aggregate"
                          : !clauses.order.empty()                      ? "ORDER BY without an aggregate"
                          : clauses.filter                              ? "FILTER without an aggregate"
                                                                        : nullptr;
    if (refused != nullptr)
        fail_at(expr.position, sqlstate::kFeatureNotSupported, "{} is not supported in a window function",
                refused);

    PendingWindow window{.kind = kind, .ignores_nulls = clauses.ignores_nulls.value_or(false)};
    if (const Override no_sets(block_->refuses_sets, "the arguments of a window function"); aggregate) {
        window.function = aggregates_.bind_aggregate_call(expr, *aggregate);
        const std::optional<Expression>& fraction = window.function.call.fraction;
        if (fraction &&
            (block_->is_read_by(*fraction) || block_->has_aggregate_among(columns_read(*fraction))))
            fail_at(expr.position, sqlstate::kInvalidColumnReference,
                    "the fraction of a percentile over a window must not contain variables");
    } else {
        Typing::Choice choice =
            typing_.choose(call.name, signatures_of(kind), operands_.bind_each(expr.args), expr.position);
        window.function = {0, {AggregateKind::kCount, choice.result}, std::move(choice.args)};
        window.function.collation = collation_among(window.function.args, query_);
    }
    const WindowParts parts = follow_window_names(*clauses.over, *block_->select);
    if (parts.partition->partition.size() > kMaxColumns)
        fail_at(expr.position, sqlstate::kTooManyColumns, "PARTITION BY has too many entries");
    for (const syntax::Expr& value : parts.partition->partition)
        window.partition.push_back(equality_key(typing_.settle(operands_.bind(value)), query_));
    window.order = aggregates_.bind_sort_values(parts.order->order);
    bind_frame(*parts.frame, window);
    for (SortValue& key : window.order) key.value = order_key(std::move(key.value), query_);

    for (const PendingWindow& other : block_->windows) {
        if (is_same_window_call(other, window) && block_->may_share(window.function))
            return result_of(other.function, query_);
    }
    add_result_column(window.function, query_);
    return result_of(block_->windows.emplace_back(std::move(window)).function, query_);
}

void WindowBinder::bind_frame(const syntax::WindowSpec& spec, PendingWindow& window) {
    using enum FrameBound::Kind;
    window.frame = {spec.unit, {spec.start.kind}, {spec.end.kind}, spec.exclusion};
    const bool is_range = spec.unit == Frame::Unit::kRange;
    if (spec.unit == Frame::Unit::kGroups && window.order.empty())
        fail_at(spec.position, sqlstate::kWindowingError, "GROUPS mode requires an ORDER BY clause");
    if (!spec.start.offset && !spec.end.offset) return;
    Type offset_type = TypeId::kBigint;
    std::vector<SortValue>& order = window.order;
    const bool is_time_of_day = is_range && order.size() == 1 && order[0].value.type.is(TypeId::kTime);
    if (is_range) {
        if (order.size() != 1)
            fail_at(spec.position, sqlstate::kWindowingError,
                    "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column");
        Expression& key = order[0].value;
        offset_type = range_offset_type(key.type, spec.position);
        if (is_time_of_day)
            key = typing_.cast({std::move(key)}, TypeId::kInterval);  // which does not wrap at midnight
        if (key.type.is(TypeId::kDate)) key = typing_.cast({std::move(key)}, TypeId::kTimestamp);
        // A frame that leaves out the current row must be able to lie wholly past the last bigint.
        if (key.type.is(TypeId::kBigint) && (spec.start.kind == kFollowing || spec.end.kind == kPreceding))
            key = typing_.cast({std::move(key)}, TypeId::kNumeric);
        window.key = query_.add_column("", key.type);
    }
    const Override no_aggregates(block_->refuses_aggregates, "a window frame");
    const Override no_sets(block_->refuses_sets, "a window frame");
    for (const bool is_end : {false, true}) {
        const syntax::FrameEdge& edge = is_end ? spec.end : spec.start;
        if (!edge.offset) continue;
        const std::size_t position = edge.offset->position;
        Operand written = operands_.bind(*edge.offset);
        if (is_range && !can_cast(written.type(), offset_type, Coercion::kImplicit)) {
            fail_at(position, sqlstate::kFeatureNotSupported,
                    "RANGE with offset PRECEDING/FOLLOWING is not supported for column type {} and offset "
                    "type {}",
                    type_name(order[0].value.type), type_name(written.type()));
        }
        Expression offset = typing_.argument_of(spec.unit == Frame::Unit::kGroups ? "GROUPS" : "ROWS",
                                                std::move(written), offset_type);
        if (is_time_of_day) {  // days and months do not count
            const Operand unit{{TypeId::kText, Constant{std::string("day")}}};
            offset = typing_.call_operator(
                "-", {{offset}, {typing_.call_function("date_trunc", {unit, {offset}}, position)}}, position);
        }
        if (block_->is_read_by(offset))
            fail_at(position, sqlstate::kInvalidColumnReference,
                    "the offset of a frame must not contain variables");
        (is_end ? window.frame.end : window.frame.start).offset = offset;
        if (!is_range) continue;

        const Expression key = reference_to(window.key, query_);
        const bool up = (edge.kind == kFollowing) != order[0].direction.descending;
        if (offset_type.is(TypeId::kInterval)) {
            window.moved_keys[is_end] = typing_.call_operator(up ? "+" : "-", {{key}, {offset}}, position);
        } else {
            const Type type = key.type.form() == Form::kNumeric ? TypeId::kNumeric : offset_type;
            window.moved_keys[is_end] =
                Expression{type,
                           Call{&frame_key_mover(type.form(), up, is_end != order[0].direction.descending)},
                           {key, typing_.cast({offset}, type)}};
        }
    }
}

}  // namespace sortie::engine
