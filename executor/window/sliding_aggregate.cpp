// An aggregate over a frame that moves forward, in constant time for each row on average.
//
// Adding the rows that enter the frame is easy; removing those that leave is impossible for max and
// inexact for floats. So the frame is cut at a *pivot*. Rows after it are added to one state as they
// enter. For the rows before it, the aggregate of every suffix is computed once, backwards, and
// dropped as its first row leaves. The answer combines the longest suffix with that state. When the
// suffixes run out, the pivot jumps to the frame's end.
//
//   frame   | 3 1 4 1 | 5 9        suffixes: 3141, 141, 41, 1      after the pivot: 59
//
// A state for every suffix would not fit in memory for a huge frame, so only every square root'th is
// kept, and those between are filled in when they are reached.

#include <cmath>

#include "executor/aggregate/accumulator.hpp"
#include "executor/aggregate/row_feed.hpp"
#include "executor/window/frame_aggregate.hpp"
#include "memory/free_list_context.hpp"

namespace sortie::engine {
namespace {

// Adding up a frame this small afresh is as quick, and rounds exactly as PostgreSQL does.
constexpr std::size_t kSmallFrameRows = 32;

/// Reads rows into a state. It holds two pages, since a small frame may lie across them.
class StateFeeder {
public:
    StateFeeder(const WindowRows& rows, const AggregateCall& call)
        : interrupt_(rows.environment.interrupt), pages_{Page(rows, call), Page(rows, call)} {}

    void add(RowRange rows, AggregateState& state) {
        while (rows.begin < rows.end) {
            if (!pages_[latest_].cursor.rows().has(rows.begin)) turn_to(rows.begin);
            const auto& [cursor, feed] = pages_[latest_];
            const std::size_t end = std::min(rows.end, cursor.rows().end);
            state.add(feed.args(),
                      feed.rows_between(rows.begin - cursor.rows().begin, end - cursor.rows().begin));
            rows.begin = end;
        }
    }

    /// Adds rows from `begin` on, and gives the result at each of `ends` that lies in the same page. Returns
    /// how many do.
    std::size_t add_and_finish(std::size_t begin, std::span<const std::size_t> ends, AggregateState& state,
                               Vector& out, std::size_t row, GenerationContext& arena) {
        if (!pages_[latest_].cursor.rows().has(begin)) turn_to(begin);
        const auto& [cursor, feed] = pages_[latest_];
        const RowRange page = cursor.rows();
        std::array<RowIndex, kBatchRows> own;
        std::size_t count = 0;
        for (; count < ends.size() && ends[count] <= page.end; ++count)
            own[count] = static_cast<RowIndex>(ends[count] - page.begin);
        if (count > 0)
            state.add_and_finish(feed.args(), feed.rows_between(begin - page.begin, own[count - 1]),
                                 {own.data(), count}, out, row, arena);
        return count;
    }

    void forget() {
        for (Page& page : pages_) page.cursor.forget();
    }

private:
    struct Page {
        Page(const WindowRows& rows, const AggregateCall& call)
            : cursor(rows.store), feed(feed_rule(call, rows.columns), rows.environment.context) {}

        RowStore::Cursor cursor;
        RowFeed feed;
    };

    void turn_to(std::size_t position) {
        interrupt_.check();
        latest_ = 1 - latest_;
        auto& [cursor, feed] = pages_[latest_];
        if (cursor.rows().has(position)) return;
        cursor.seek(position);
        feed.start(cursor.page());
    }

    const Interrupt& interrupt_;
    std::array<Page, 2> pages_;
    std::size_t latest_ = 0;
};

/// The state of one range of rows, neither of whose ends ever moves back.
class SlidingState {
public:
    SlidingState(const WindowRows& rows, const AggregateCall& call, const Accumulator& accumulator,
                 FreeListContext& memory)
        : accumulator_(accumulator),
          can_combine_(properties_of(call.kind).can_combine),
          memory_(memory),
          entering_(rows, call),
          leaving_(rows, call),
          tail_(accumulator, memory),
          checkpoints_(&memory),
          suffixes_(&memory),
          whole_(accumulator, memory) {}

    const AggregateState& over(RowRange frame) {
        if (frame.begin > tail_rows_.begin) {
            const bool keeps_many = frame.begin + kSmallFrameRows < tail_rows_.end;
            (can_combine_ && keeps_many) ? move_pivot(frame.begin) : start_at(frame.begin);
        }
        entering_.add({std::exchange(tail_rows_.end, frame.end), frame.end}, tail_);
        is_all_tail_ = frame.begin == tail_rows_.begin;
        if (is_all_tail_) return tail_;
        whole_.restart();
        whole_.combine(suffix_from(frame.begin));
        whole_.combine(tail_);
        return whole_;
    }

    /// See FrameAggregate::extend.
    std::size_t extend(std::span<const std::size_t> ends, Vector& out, std::size_t row,
                       GenerationContext& arena) {
        if (!is_all_tail_ || ends.front() <= tail_rows_.end) return 0;
        const std::size_t count = entering_.add_and_finish(tail_rows_.end, ends, tail_, out, row, arena);
        if (count > 0) tail_rows_.end = ends[count - 1];
        return count;
    }

    void restart() {
        start_at(0);
        entering_.forget();
        leaving_.forget();
    }

private:
    void start_at(std::size_t position) {
        tail_rows_ = {position, position};
        tail_.restart();
        checkpoints_.clear();
        suffixes_.clear();
    }

    void move_pivot(std::size_t frame_begin) {
        const std::size_t pivot = tail_rows_.end;
        start_at(pivot);
        stride_ = std::max(static_cast<std::size_t>(std::sqrt(static_cast<double>(pivot - frame_begin))),
                           kSmallFrameRows);
        for (std::size_t end = pivot; end - frame_begin > stride_; end -= stride_)
            push_suffix(checkpoints_, {end - stride_, end});
    }

    const AggregateState& suffix_from(std::size_t position) {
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

    /// Pushes the aggregate of `rows` and of the longest suffix so far, which starts where they end.
    void push_suffix(std::pmr::vector<AggregateState>& stack, RowRange rows) {
        AggregateState state(accumulator_, memory_);
        leaving_.add(rows, state);
        if (const auto& later = suffixes_.empty() ? checkpoints_ : suffixes_; !later.empty())
            state.combine(later.back());
        stack.push_back(std::move(state));
    }

    const Accumulator& accumulator_;
    bool can_combine_;
    FreeListContext& memory_;
    StateFeeder entering_;
    StateFeeder leaving_;

    /// The rows after the pivot.
    RowRange tail_rows_;
    AggregateState tail_;
    /// The last frame began at the pivot.
    bool is_all_tail_ = false;
    /// Stacks with the longest suffix on top: one for every `stride_` rows, and one for each row up
    /// to the first of those.
    std::pmr::vector<AggregateState> checkpoints_;
    std::pmr::vector<AggregateState> suffixes_;
    std::size_t stride_ = 1;
    AggregateState whole_;
};

class SlidingAggregate final : public FrameAggregate {
public:
    SlidingAggregate(const WindowRows& rows, const WindowCall& call)
        : accumulator_(make_accumulator(call.call, rows.environment)),
          can_combine_(properties_of(call.call.kind).can_combine),
          memory_(&rows.environment.context, kStateBlocks),
          first_(rows, call.call, *accumulator_, memory_) {
        if (call.frame.exclusion == Frame::Exclusion::kNoOthers) return;
        rest_ = std::unique_ptr<Rest>(
            new Rest{{rows, call.call, *accumulator_, memory_}, {rows, call.call}, {*accumulator_, memory_}});
    }

    void compute(const FramePieces& frame, const RowPlace&, Vector& out, std::size_t row,
                 GenerationContext& arena) override {
        if (!rest_) return first_.over(frame.front()).finish(out, row, arena);
        auto& [last, feeder, whole] = *rest_;
        whole.restart();
        if (!can_combine_ || frame.back().end - frame.front().begin <= kSmallFrameRows) {
            for (const RowRange piece : frame) feeder.add(piece, whole);
        } else {
            whole.combine(first_.over(frame.front()));
            feeder.add(frame[1], whole);
            whole.combine(last.over(frame.back()));
        }
        whole.finish(out, row, arena);
    }

    std::size_t extend(std::span<const std::size_t> ends, Vector& out, std::size_t row,
                       GenerationContext& arena) override {
        return first_.extend(ends, out, row, arena);
    }

    void restart() override {
        first_.restart();
        if (!rest_) return;
        rest_->last.restart();
        rest_->feeder.forget();
    }

private:
    /// For a frame that excludes some rows.
    struct Rest {
        SlidingState last;
        StateFeeder feeder;
        AggregateState whole;
    };

    std::unique_ptr<Accumulator> accumulator_;
    bool can_combine_;
    FreeListContext memory_;
    SlidingState first_;
    std::unique_ptr<Rest> rest_;
};

}  // namespace

std::unique_ptr<FrameAggregate> make_sliding_aggregate(const WindowRows& rows, const WindowCall& call) {
    return std::make_unique<SlidingAggregate>(rows, call);
}

}  // namespace sortie::engine
