#include "executor/window/frame_edge.hpp"

#include <cmath>

#include "executor/expr/evaluator.hpp"
#include "executor/sort/row_order.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

Value checked_offset(const Expression& offset, bool is_range, bool is_end, Environment& environment) {
    Value value = evaluate_once(offset, environment);
    const char* edge = is_end ? "ending" : "starting";
    if (is_null(value)) fail(sqlstate::kNullValueNotAllowed, "frame {} offset must not be null", edge);
    const auto* real = std::get_if<double>(&value);
    const auto* decimal = std::get_if<Numeric>(&value);
    const bool is_nan = (real != nullptr && std::isnan(*real)) || (decimal != nullptr && decimal->is_nan());
    const auto is_negative = [&]<class T>(T zero) { return compare(value_as<T>(value), zero) < 0; };
    if (!is_nan && !with_form(offset.type.form(), is_negative)) return value;
    if (is_range)
        fail(sqlstate::kInvalidPrecedingOrFollowingSize,
             "invalid preceding or following size in window function");
    fail(sqlstate::kInvalidPrecedingOrFollowingSize, "frame {} offset must not be negative", edge);
}

}  // namespace

FrameEdge::FrameEdge(const Window& window, const Frame& frame, bool is_end, std::span<const ColumnId> columns,
                     RowStore& store, Environment& environment)
    : kind_((is_end ? frame.end : frame.start).kind),
      is_range_(frame.range),
      is_end_(is_end),
      cursor_(store) {
    const FrameBound& bound = is_end ? frame.end : frame.start;
    if (!bound.offset) return;
    const Value offset = checked_offset(*bound.offset, is_range_, is_end, environment);
    if (is_range_) {
        key_column_ = position_of(columns, window.order[0].column);
        moved_key_column_ = position_of(columns, *bound.moved_key);
        direction_ = window.order[0].direction;
    } else {
        offset_ = static_cast<std::size_t>(std::get<std::int64_t>(offset));
    }
}

std::size_t FrameEdge::find(const RowPlace& place, Batch& current, std::size_t row) {
    using Kind = FrameBound::Kind;
    if (kind_ == Kind::kUnboundedPreceding) return place.partition.begin;
    if (kind_ == Kind::kUnboundedFollowing) return place.partition.end;
    if (!is_range_) {
        const std::size_t own = place.position + is_end_;
        return kind_ == Kind::kPreceding ? own - std::min(offset_, own - place.partition.begin)
                                         : own + std::min(offset_, place.partition.end - own);
    }
    if (kind_ == Kind::kCurrentRow || current.column(key_column_).is_null(row)) {
        return is_end_ ? place.peers.end : place.peers.begin;
    }
    return find_by_value(place, current.column(moved_key_column_), row);
}

std::size_t FrameEdge::find_by_value(const RowPlace& place, const Vector& moved_keys, std::size_t row) {
    return with_form(moved_keys.type().form(), [&]<class T>(T) {
        for (edge_ = std::max(edge_, place.partition.begin); edge_ < place.partition.end; ++edge_) {
            const std::size_t at = cursor_.seek(edge_);
            const Vector& keys = cursor_.page().column(key_column_);
            const int order = keys.is_null(at) ? compare_nulls(true, false, direction_)
                                               : compare(keys.data<T>()[at], moved_keys.data<T>()[row]) *
                                                     (direction_.descending ? -1 : 1);
            if (is_end_ ? order > 0 : order >= 0) break;
        }
        return edge_;
    });
}

void FrameEdge::restart() {
    cursor_.forget();
    edge_ = 0;
}

}  // namespace sortie::engine
