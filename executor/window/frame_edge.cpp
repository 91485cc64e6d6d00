#include "executor/window/frame_edge.hpp"

#include <cmath>

#include "executor/expr/evaluator.hpp"
#include "executor/sort/gallop.hpp"
#include "executor/sort/row_order.hpp"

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

FrameEdge::FrameEdge(const WindowRows& rows, const Frame& frame, bool is_end)
    : interrupt_(rows.environment.interrupt),
      kind_((is_end ? frame.end : frame.start).kind),
      unit_(frame.unit),
      is_end_(is_end),
      cursor_(rows.store) {
    const FrameBound& bound = is_end ? frame.end : frame.start;
    if (!bound.offset) return;
    const Value offset =
        checked_offset(*bound.offset, unit_ == Frame::Unit::kRange, is_end, rows.environment);
    if (unit_ == Frame::Unit::kRange) {
        key_column_ = position_of(rows.columns, rows.window.order[0].column);
        moved_key_column_ = position_of(rows.columns, *bound.moved_key);
        direction_ = rows.window.order[0].direction;
        return;
    }
    offset_ = static_cast<std::size_t>(std::get<std::int64_t>(offset));
    if (unit_ == Frame::Unit::kGroups) groups_.emplace(rows.store, rows.peer_keys(), interrupt_);
}

void FrameEdge::find(std::span<const RowPlace> places, Batch& current, std::size_t* edges) {
    using Kind = FrameBound::Kind;
    const auto each = [&](const auto& edge_of) { std::ranges::transform(places, edges, edge_of); };
    const auto of_peers = [&](const RowPlace& place) {
        return is_end_ ? place.peers.end : place.peers.begin;
    };
    if (kind_ == Kind::kUnboundedPreceding)
        return each([](const RowPlace& place) { return place.partition.begin; });
    if (kind_ == Kind::kUnboundedFollowing)
        return each([](const RowPlace& place) { return place.partition.end; });
    if (unit_ == Frame::Unit::kRows) {
        return each([&](const RowPlace& place) {
            const std::size_t own = place.position + is_end_;
            return kind_ == Kind::kPreceding ? own - std::min(offset_, own - place.partition.begin)
                                             : own + std::min(offset_, place.partition.end - own);
        });
    }
    if (kind_ == Kind::kCurrentRow) return each(of_peers);
    if (groups_) return each([&](const RowPlace& place) { return find_by_group(place); });

    const Vector& keys = current.column(key_column_);
    const Vector& moved_keys = current.column(moved_key_column_);
    with_form(moved_keys.type().form(), [&]<class T>(T) {
        for (std::size_t row = 0; row < places.size(); ++row)
            edges[row] = keys.is_null(row) ? of_peers(places[row])
                                           : find_by_value(places[row].partition, moved_keys.data<T>()[row]);
    });
}

std::size_t FrameEdge::find_by_group(const RowPlace& place) {
    const std::size_t own = place.peer_group + is_end_;
    groups_->move_to_number(kind_ == FrameBound::Kind::kPreceding ? own - std::min(offset_, own)
                                                                  : own + offset_);
    return std::clamp(groups_->rows().begin, place.partition.begin, place.partition.end);
}

template <class T>
std::size_t FrameEdge::find_by_value(RowRange partition, T moved_key) {
    for (edge_ = std::max(edge_, partition.begin); edge_ < partition.end; interrupt_.check()) {
        const std::size_t first = cursor_.seek(edge_);
        const Vector& keys = cursor_.page().column(key_column_);
        const std::size_t end = std::min(partition.end, cursor_.rows().end) - cursor_.rows().begin;
        const std::size_t found = gallop({first, end}, first, [&, values = keys.data<T>()](std::size_t at) {
            const int order = keys.is_null(at)
                                  ? compare_nulls(true, false, direction_)
                                  : compare(values[at], moved_key) * (direction_.descending ? -1 : 1);
            return order < int{is_end_};
        });
        edge_ += found - first;
        if (found < end) break;
    }
    return edge_;
}

void FrameEdge::restart() {
    cursor_.forget();
    if (groups_) groups_->restart();
    edge_ = 0;
}

}  // namespace sortie::engine
