#include "executor/window/window_function.hpp"

#include "planner/plan/traversal.hpp"
#include "types/arena_copy.hpp"

namespace sortie::engine {

namespace {

FramePieces pieces_of(RowRange frame, Frame::Exclusion exclusion, const RowPlace& place) {
    const RowRange nothing{frame.end, frame.end};
    if (exclusion == Frame::Exclusion::kNoOthers) return {frame, nothing, nothing};
    const RowRange own{place.position, place.position + 1};
    const RowRange excluded = exclusion == Frame::Exclusion::kCurrentRow ? own : place.peers;
    const RowRange before{frame.begin, std::clamp(excluded.begin, frame.begin, frame.end)};
    return {before, exclusion == Frame::Exclusion::kTies && frame.has(place.position) ? own : nothing,
            RowRange{std::clamp(excluded.end, frame.begin, frame.end), frame.end}};
}

}  // namespace

WindowFunction::WindowFunction(const WindowRows& rows, const WindowCall& call, std::size_t share)
    : rows_(rows),
      call_(call),
      args_(positions_of(rows.columns, call.call.args)),
      frame_begin_(rows, call.frame, false),
      frame_end_(rows, call.frame, true),
      cursor_(rows.store),
      present_(rows.environment.context) {
    if (call.kind != WindowKind::kAggregate) return;
    aggregate_ = sorts_frames(call) ? make_ranked_aggregate(rows, call.call, share)
                                    : make_sliding_aggregate(rows, call);
}

void WindowFunction::compute(Batch& current, std::span<const RowPlace> places, Vector& out,
                             GenerationContext& arena) {
    out.reset(places.size());
    if (call_.ignores_nulls && !std::exchange(has_found_present_, true)) find_present_rows();
    switch (call_.kind) {
        case WindowKind::kNtile: return ntile(places, out);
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
    switch (call_.kind) {
        case WindowKind::kRowNumber:
            return count([](const RowPlace& at) { return at.position - at.partition.begin + 1; });
        case WindowKind::kRank:
            return count([](const RowPlace& at) { return at.peers.begin - at.partition.begin + 1; });
        case WindowKind::kDenseRank: return count([](const RowPlace& at) { return at.dense_rank; });
        default:
            std::ranges::transform(places, out.data<double>(), [&](const RowPlace& at) {
                return call_.kind == WindowKind::kCumeDist
                           ? ratio(at.peers.end - at.partition.begin, at.partition.size())
                           : ratio(at.peers.begin - at.partition.begin, at.partition.size() - 1);
            });
    }
}

void WindowFunction::ntile(std::span<const RowPlace> places, Vector& out) {
    for (std::size_t row = 0; row < places.size(); ++row) {
        if (first_tiled_ < places[row].partition.begin) {
            first_tiled_ = places[row].partition.begin;
            tiles_.reset();
        }
        while (!tiles_ && first_tiled_ <= places[row].position) {
            const std::size_t at = cursor_.seek(first_tiled_);
            tiles_ = integer_argument(0, cursor_.page(), at);
            first_tiled_ += !tiles_;
        }
        if (!tiles_) {
            out.set_null(row);
            continue;
        }
        if (*tiles_ <= 0)
            fail(sqlstate::kInvalidArgumentForNtile, "argument of ntile must be greater than zero");
        const std::size_t index = places[row].position - first_tiled_;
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
        const RowPlace& place = places[row];
        const std::int64_t ahead = call_.kind == WindowKind::kLead ? offset.value_or(0) : -offset.value_or(0);
        // An index before 0 wraps round, and so is outside the partition too.
        const std::size_t index =
            (ahead > 0 ? count_before(place.position + 1) - 1 : count_before(place.position)) +
            static_cast<std::size_t>(ahead);
        if (offset == 0) {
            out.set(row, current.column(args_[0]), row);
        } else if (offset &&
                   RowRange{count_before(place.partition.begin), count_before(place.partition.end)}.has(
                       index)) {
            fetch(index, out, row, arena);
        } else if (offset && args_.size() > 2) {
            out.set(row, current.column(args_[2]), row);
        } else {
            out.set_null(row);
        }
    }
}

void WindowFunction::over_frames(Batch& current, std::span<const RowPlace> places, Vector& out,
                                 GenerationContext& arena) {
    std::array<std::size_t, kBatchRows> begins;
    std::array<std::size_t, kBatchRows> ends;
    frame_begin_.find(places, current, begins.data());
    frame_end_.find(places, current, ends.data());
    const bool depends_on_row =
        call_.kind == WindowKind::kNthValue || call_.frame.exclusion != Frame::Exclusion::kNoOthers;
    for (std::size_t row = 0, same_begin_until = 0; row < places.size(); ++row) {
        if (row > 0 && !depends_on_row && begins[row] == begins[row - 1]) {
            if (ends[row] == ends[row - 1]) {
                out.set(row, out, row - 1);
                continue;
            }
            same_begin_until = std::max(same_begin_until, row);
            while (same_begin_until < places.size() && begins[same_begin_until] == begins[row])
                ++same_begin_until;
            if (const std::size_t done =
                    aggregate_ ? aggregate_->extend(std::span(ends).first(same_begin_until).subspan(row), out,
                                                    row, arena)
                               : 0) {
                row += done - 1;
                continue;
            }
        }
        const FramePieces frame =
            pieces_of({begins[row], std::max(begins[row], ends[row])}, call_.frame.exclusion, places[row]);
        if (aggregate_) {
            aggregate_->compute(frame, places[row], out, row, arena);
        } else {
            pick(frame, call_.kind == WindowKind::kNthValue ? integer_argument(1, current, row) : 1, out, row,
                 arena);
        }
    }
}

void WindowFunction::pick(const FramePieces& frame, std::optional<std::int64_t> nth, Vector& out,
                          std::size_t row, GenerationContext& arena) {
    if (!nth) return out.set_null(row);
    if (*nth <= 0)
        fail(sqlstate::kInvalidArgumentForNthValue, "argument of nth_value must be greater than zero");
    const bool is_last = call_.kind == WindowKind::kLastValue;
    auto skipped = static_cast<std::size_t>(*nth - 1);
    for (std::size_t i = 0; i < frame.size(); ++i) {
        const RowRange piece = frame[is_last ? frame.size() - 1 - i : i];
        if (piece.empty()) continue;
        const RowRange counted{count_before(piece.begin), count_before(piece.end)};
        if (skipped < counted.size())
            return fetch(is_last ? counted.end - 1 : counted.begin + skipped, out, row, arena);
        skipped -= counted.size();
    }
    out.set_null(row);
}

void WindowFunction::find_present_rows() {
    const Field& field = rows_.store.packer().layout().fields()[args_[0]];
    present_.reset(rows_.store.size());
    for (std::size_t position = 0; position < rows_.store.size(); ++position) {
        if (position % Crew::kRowsPerThread == 0) rows_.environment.interrupt.check();
        if (!field.is_null(cursor_.row(position))) present_.insert(position);
    }
}

void WindowFunction::fetch(std::size_t index, Vector& out, std::size_t row, GenerationContext& arena) {
    const RowPointer source = cursor_.row(call_.ignores_nulls ? present_.nth(index) : index);
    const Field& field = rows_.store.packer().layout().fields()[args_[0]];
    if (field.is_null(source)) return out.set_null(row);
    field.with_reader([&](auto read) {
        auto value = read(source);
        if constexpr (std::is_same_v<decltype(value), std::string_view>) value = copy_to(arena, value);
        out.data<decltype(value)>()[row] = value;
    });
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
    has_found_present_ = false;
    tiles_.reset();
    first_tiled_ = 0;
    if (aggregate_) aggregate_->restart();
}

}  // namespace sortie::engine
