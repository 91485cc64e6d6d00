#include "executor/window/sliding_aggregate.hpp"

#include "planner/plan/aggregate_order.hpp"

namespace sortie::engine {
namespace {

// Adding up a frame this small afresh is as quick, and rounds exactly as PostgreSQL does.
constexpr std::size_t kSmallFrameRows = 32;

}  // namespace

SlidingAggregate::SlidingAggregate(const AggregateCall& call, std::span<const ColumnId> columns,
                                   RowStore& store, Environment& environment)
    : accumulator_(make_accumulator(call, environment.columns)),
      can_combine_(properties_of(call.kind).can_combine),
      interrupt_(environment.interrupt),
      memory_(&environment.context, {kKiB, 8 * kKiB, 64 * kKiB}),
      entering_{RowStore::Cursor(store), RowFeed(feed_rule(call, columns), environment.context)},
      leaving_{RowStore::Cursor(store), RowFeed(feed_rule(call, columns), environment.context)},
      tail_(*accumulator_, memory_),
      checkpoints_(&memory_),
      suffixes_(&memory_),
      whole_(*accumulator_, memory_) {}

void SlidingAggregate::Reader::add(RowRange rows, AggregateState& state) {
    while (rows.begin < rows.end) {
        if (rows.begin < page.begin || rows.begin >= page.end) {
            page.begin = rows.begin - cursor.seek(rows.begin);
            page.end = page.begin + cursor.page().size();
            feed.start(cursor.page());
        }
        const std::size_t end = std::min(rows.end, page.end);
        state.add(feed.args(), feed.rows_between(rows.begin - page.begin, end - page.begin));
        rows.begin = end;
    }
}

void SlidingAggregate::compute(RowRange frame, Vector& out, std::size_t row, GenerationContext& arena) {
    if (frame.begin > tail_rows_.begin) {
        if (can_combine_ && frame.begin + kSmallFrameRows < tail_rows_.end) {
            move_pivot(frame.begin);
        } else {
            start_at(frame.begin);
        }
    }
    while (tail_rows_.end < frame.end) {
        const std::size_t end = std::min(frame.end, tail_rows_.end + Crew::kRowsPerThread);
        if (end < frame.end) interrupt_.check();
        entering_.add({std::exchange(tail_rows_.end, end), end}, tail_);
    }
    if (frame.begin == tail_rows_.begin) return tail_.finish(out, row, arena);

    whole_.restart();
    whole_.combine(suffix_from(frame.begin));
    whole_.combine(tail_);
    whole_.finish(out, row, arena);
}

void SlidingAggregate::start_at(std::size_t position) {
    tail_rows_ = {position, position};
    tail_.restart();
    checkpoints_.clear();
    suffixes_.clear();
}

void SlidingAggregate::move_pivot(std::size_t frame_begin) {
    const std::size_t pivot = tail_rows_.end;
    start_at(pivot);
    stride_ = std::max(static_cast<std::size_t>(std::sqrt(static_cast<double>(pivot - frame_begin))),
                       kSmallFrameRows);
    for (std::size_t end = pivot; end - frame_begin > stride_; end -= stride_) {
        interrupt_.check();
        push_suffix(checkpoints_, {end - stride_, end});
    }
}

const AggregateState& SlidingAggregate::suffix_from(std::size_t position) {
    const std::size_t length = tail_rows_.begin - position;
    while (checkpoints_.size() * stride_ >= length) {
        checkpoints_.pop_back();
        suffixes_.clear();
    }
    const std::size_t covered = checkpoints_.size() * stride_;
    while (covered + suffixes_.size() > length) suffixes_.pop_back();
    while (covered + suffixes_.size() < length) {
        const std::size_t end = tail_rows_.begin - covered - suffixes_.size();
        push_suffix(suffixes_, {end - 1, end});
    }
    return suffixes_.back();
}

// Pushes the aggregate of `rows` and of the longest suffix so far, which starts where they end.
void SlidingAggregate::push_suffix(std::pmr::vector<AggregateState>& stack, RowRange rows) {
    AggregateState state(*accumulator_, memory_);
    leaving_.add(rows, state);
    if (const auto& later = suffixes_.empty() ? checkpoints_ : suffixes_; !later.empty())
        state.combine(later.back());
    stack.push_back(std::move(state));
}

void SlidingAggregate::restart() {
    start_at(0);
    for (Reader* reader : {&entering_, &leaving_}) {
        reader->cursor.forget();
        reader->page = {};
    }
}

}  // namespace sortie::engine
