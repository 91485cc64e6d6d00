#include "executor/window/window_function.hpp"

#include "planner/plan/traversal.hpp"
#include "types/arena_copy.hpp"

namespace sortie::engine {

WindowFunction::WindowFunction(const Window& window, const WindowCall& call,
                               std::span<const ColumnId> columns, RowStore& store, Environment& environment)
    : kind_(call.kind),
      args_(positions_of(columns, call.call.args)),
      frame_begin_(window, call.frame, false, columns, store, environment),
      frame_end_(window, call.frame, true, columns, store, environment),
      cursor_(store) {
    if (kind_ == WindowKind::kAggregate) aggregate_.emplace(call.call, columns, store, environment);
}

void WindowFunction::compute(Batch& current, std::span<const RowPlace> places, Vector& out,
                             GenerationContext& arena) {
    out.reset(places.size());
    switch (kind_) {
        case WindowKind::kNtile: return ntile(current, places, out);
        case WindowKind::kLag:
        case WindowKind::kLead: return shift(current, places, out, arena);
        case WindowKind::kFirstValue:
        case WindowKind::kLastValue:
        case WindowKind::kNthValue:
        case WindowKind::kAggregate: return over_frames(current, places, out, arena);
        default: return rank(places, out);
    }
}

void WindowFunction::rank(std::span<const RowPlace> places, Vector& out) const {
    const auto count = [&](auto of) {
        std::ranges::transform(places, out.data<std::int64_t>(),
                               [&](const RowPlace& at) { return static_cast<std::int64_t>(of(at)); });
    };
    const auto ratio = [](std::size_t part, std::size_t whole) {
        return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
    };
    switch (kind_) {
        case WindowKind::kRowNumber:
            return count([](const RowPlace& at) { return at.position - at.partition.begin + 1; });
        case WindowKind::kRank:
            return count([](const RowPlace& at) { return at.peers.begin - at.partition.begin + 1; });
        case WindowKind::kDenseRank: return count([](const RowPlace& at) { return at.dense_rank; });
        default:
            std::ranges::transform(places, out.data<double>(), [&](const RowPlace& at) {
                return kind_ == WindowKind::kCumeDist
                           ? ratio(at.peers.end - at.partition.begin, at.partition.size())
                           : ratio(at.peers.begin - at.partition.begin, at.partition.size() - 1);
            });
    }
}

void WindowFunction::ntile(Batch& current, std::span<const RowPlace> places, Vector& out) {
    for (std::size_t row = 0; row < places.size(); ++row) {
        const std::size_t in_partition = places[row].position - places[row].partition.begin;
        if (in_partition == 0 || !tiles_) {
            tiles_ = integer_argument(0, current, row);
            first_tiled_ = in_partition;
        }
        if (!tiles_) {
            out.set_null(row);
            continue;
        }
        if (*tiles_ <= 0)
            fail(sqlstate::kInvalidArgumentForNtile, "argument of ntile must be greater than zero");
        const std::size_t index = in_partition - first_tiled_;
        // The first tiles take one row more than the others.
        const std::size_t size = places[row].partition.size() / static_cast<std::size_t>(*tiles_);
        const std::size_t larger = places[row].partition.size() % static_cast<std::size_t>(*tiles_);
        const std::size_t tile = index < larger * (size + 1) ? index / (size + 1) : (index - larger) / size;
        out.data<std::int64_t>()[row] = static_cast<std::int64_t>(tile + 1);
    }
}

void WindowFunction::shift(Batch& current, std::span<const RowPlace> places, Vector& out,
                           GenerationContext& arena) {
    for (std::size_t row = 0; row < places.size(); ++row) {
        const std::optional<std::int64_t> offset = args_.size() > 1 ? integer_argument(1, current, row) : 1;
        // A position before 0 wraps round, and so is outside the partition too.
        const auto distance = static_cast<std::size_t>(offset.value_or(0));
        const std::size_t position =
            places[row].position + (kind_ == WindowKind::kLead ? distance : -distance);
        if (offset && position - places[row].partition.begin < places[row].partition.size()) {
            fetch(position, out, row, arena);
        } else if (offset && args_.size() > 2) {
            out.set(row, current.column(args_[2]), row);
        } else {
            out.set_null(row);
        }
    }
}

void WindowFunction::over_frames(Batch& current, std::span<const RowPlace> places, Vector& out,
                                 GenerationContext& arena) {
    RowRange previous;
    for (std::size_t row = 0; row < places.size(); ++row) {
        const std::size_t begin = frame_begin_.find(places[row], current, row);
        const RowRange frame{begin, std::max(begin, frame_end_.find(places[row], current, row))};
        if (std::exchange(previous, frame) == frame && row > 0 && kind_ != WindowKind::kNthValue) {
            out.set(row, out, row - 1);
            continue;
        }
        if (aggregate_) {
            aggregate_->compute(frame, out, row, arena);
            continue;
        }
        const std::optional<std::int64_t> nth =
            kind_ == WindowKind::kNthValue ? integer_argument(1, current, row) : 1;
        if (nth && *nth <= 0)
            fail(sqlstate::kInvalidArgumentForNthValue, "argument of nth_value must be greater than zero");
        if (!nth || static_cast<std::size_t>(*nth) > frame.size()) {
            out.set_null(row);
        } else {
            fetch((kind_ == WindowKind::kLastValue ? frame.end : begin + static_cast<std::size_t>(*nth)) - 1,
                  out, row, arena);
        }
    }
}

void WindowFunction::fetch(std::size_t position, Vector& out, std::size_t row, GenerationContext& arena) {
    const std::size_t at = cursor_.seek(position);
    set_copy(out, row, cursor_.page().column(args_[0]), at, arena);
}

std::optional<std::int64_t> WindowFunction::integer_argument(std::size_t which, Batch& current,
                                                             std::size_t row) const {
    const Vector& column = current.column(args_[which]);
    return column.is_null(row) ? std::nullopt : std::optional(column.data<std::int64_t>()[row]);
}

void WindowFunction::restart() {
    frame_begin_.restart();
    frame_end_.restart();
    cursor_.forget();
    if (aggregate_) aggregate_->restart();
}

}  // namespace sortie::engine
