// The aggregates that read a frame's values in their order (ranked_frame.hpp). Each takes logarithmic time
// for a row that enters or leaves the frame, unless its result is as long as the frame.

#include "executor/aggregate/accumulator.hpp"
#include "executor/aggregate/percentile.hpp"
#include "executor/expr/evaluator.hpp"
#include "executor/window/frame_aggregate.hpp"
#include "executor/window/ranked_frame.hpp"
#include "memory/free_list_context.hpp"
#include "types/arena_copy.hpp"

namespace sortie::engine {
namespace {

class RankedAggregate : public FrameAggregate, protected RankedFrame::Observer {
public:
    RankedAggregate(const WindowRows& rows, const AggregateCall& call, std::size_t share)
        : frame_(rows, call, share, *this), values_(frame_.sorted(), share / 12) {}

    void compute(const FramePieces& frame, const RowPlace& place, Vector& out, std::size_t row,
                 GenerationContext& arena) final {
        frame_.move_to(frame, place.partition);
        finish(out, row, arena);
    }
    void restart() final { frame_.restart(); }
    void report(MemoryReport& report) const final { frame_.report(report); }

protected:
    virtual void finish(Vector& out, std::size_t row, GenerationContext& arena) = 0;
    void reset(std::size_t /*ranks*/) override { values_.forget(); }

    Value value_at(std::size_t rank) {
        const Field& field = frame_.sorted().packer().layout().fields()[frame_.arguments()[0]];
        return field.with_reader([&](auto read) { return value_of(read(values_.row(rank))); });
    }

    RankedFrame frame_;
    RowStore::Cursor values_;
};

class MovingPercentile final : public RankedAggregate {
public:
    MovingPercentile(const WindowRows& rows, const AggregateCall& call, std::size_t share)
        : RankedAggregate(rows, call, share),
          percentile_(call),
          fractions_(evaluate_once(*call.fraction, rows.environment)) {}

private:
    void finish(Vector& out, std::size_t row, GenerationContext& arena) override {
        const CountedSet& members = frame_.members();
        if (std::exchange(count_, members.count()) != members.count())
            percentile_.start(fractions_, members.count());
        if (const std::optional<double> weight = percentile_.lone_weight()) {
            const double low = real_at(members.nth(percentile_.ranks().front()));
            out.data<double>()[row] =
                *weight == 0
                    ? low
                    : Percentile::between(low, real_at(members.nth(percentile_.ranks().back())), *weight);
            return;
        }
        percentile_.forget_values();
        for (const std::size_t index : percentile_.ranks()) percentile_.observe(value_at(members.nth(index)));
        percentile_.finish(out, row, arena);
    }

    double real_at(std::size_t rank) { return load<double>(values_.row(rank) + value_offset_); }

    std::size_t value_offset_ = frame_.sorted().packer().layout().fields()[frame_.arguments()[0]].offset;
    Percentile percentile_;
    Value fractions_;
    /// Of the values for which the percentile has been started.
    std::size_t count_ = SIZE_MAX;
};

/// Keeps, as a set of each one's first rank, the different values that the frame has.
class DistinctValues : public RankedAggregate {
protected:
    DistinctValues(const WindowRows& rows, const AggregateCall& call, std::size_t share)
        : RankedAggregate(rows, call, share), present_(rows.workspace.context) {
        present_.reset(0);
    }

    void reset(std::size_t ranks) override {
        RankedAggregate::reset(ranks);
        present_.reset(ranks);
    }

    struct Tally {
        std::uint32_t count = 0;
        std::uint32_t first_rank = 0;
    };

    Tally tally_of(std::size_t rank) const {
        const RowRange equals = frame_.equals_of(rank);
        return {static_cast<std::uint32_t>(frame_.members().count_in(equals)),
                static_cast<std::uint32_t>(equals.begin)};
    }

    Tally note(std::size_t rank, bool has_entered) {
        const Tally tally = tally_of(rank);
        if (tally.count == 1 && has_entered) present_.insert(tally.first_rank);
        if (tally.count == 0) present_.erase(tally.first_rank);
        return tally;
    }

    /// Equal values may look different, as 1.0 and 1.00 do. The first of them in the frame stands for all.
    std::size_t first_member(std::size_t first_rank) const {
        return frame_.members().next(first_rank, SIZE_MAX);
    }

    CountedSet present_;
};

class MovingDistinctCount final : public DistinctValues {
public:
    MovingDistinctCount(const WindowRows& rows, const AggregateCall& call, std::size_t share)
        : DistinctValues(rows, call, share) {}

private:
    void change(std::size_t rank, bool has_entered) override { note(rank, has_entered); }
    void finish(Vector& out, std::size_t row, GenerationContext&) override {
        out.data<std::int64_t>()[row] = static_cast<std::int64_t>(present_.count());
    }
};

/// Holds a tournament among the values. Those whose first ranks are near each other share a leaf.
class MovingMode final : public DistinctValues {
public:
    MovingMode(const WindowRows& rows, const AggregateCall& call, std::size_t share)
        : DistinctValues(rows, call, share), winners_(rows.workspace.context) {}

private:
    static constexpr std::size_t kLeafRanks = 128;

    static Tally winner_of(Tally a, Tally b) {
        return a.count > b.count || (a.count == b.count && a.first_rank < b.first_rank) ? a : b;
    }

    void reset(std::size_t ranks) override {
        DistinctValues::reset(ranks);
        ranks_ = ranks;
        winners_.assign(2 * (ranks / kLeafRanks + 1), {});
    }

    void change(std::size_t rank, bool has_entered) override {
        const Tally tally = note(rank, has_entered);
        const std::size_t leaf = tally.first_rank / kLeafRanks;
        std::size_t node = winners_.size() / 2 + leaf;
        Tally& winner = winners_[node];
        if (has_entered) {
            winner = winner_of(winner, tally);
        } else if (winner.first_rank == tally.first_rank) {
            winner = {};
            const std::size_t end = std::min((leaf + 1) * kLeafRanks, ranks_);
            for (std::size_t first = leaf * kLeafRanks; (first = present_.next(first, end)) < end; ++first)
                winner = winner_of(winner, tally_of(first));
        }
        while ((node /= 2) > 0) winners_[node] = winner_of(winners_[2 * node], winners_[2 * node + 1]);
    }

    void finish(Vector& out, std::size_t row, GenerationContext& arena) override {
        if (present_.count() == 0) return out.set_null(row);
        set_copy(out, row, value_at(first_member(winners_[1].first_rank)), arena);
    }

    std::size_t ranks_ = 0;
    /// Node n has the children 2n and 2n + 1.
    Array<Tally> winners_;
};

/// Any other aggregate with DISTINCT or ORDER BY. It keeps a state for each node of a tree over the ranks,
/// and works out again those above a change. One whose states cannot be combined has a single leaf.
class MovingOrderedAggregate final : public DistinctValues {
public:
    MovingOrderedAggregate(const WindowRows& rows, const AggregateCall& call, std::size_t share)
        : DistinctValues(rows, call, share),
          interrupt_(rows.environment.interrupt),
          is_distinct_(call.distinct),
          are_equals_alike_(std::ranges::all_of(rows.environment.types_of(call.args),
                                                [](Type type) { return type.form() == Form::kInt; })),
          accumulator_(make_accumulator(call, rows.environment)),
          most_leaves_(properties_of(call.kind).can_combine
                           ? std::bit_floor(share / 32 / (sizeof(Node) + accumulator_->state_bytes()) + 1)
                           : 1),
          memory_(&rows.workspace.context, kStateBlocks),
          nodes_(&memory_),
          batch_(frame_.sorted().packer().types(), rows.workspace.context) {
        plant_tree(0);
    }

private:
    static constexpr std::size_t kFewestLeafRanks = 64;

    struct Node {
        AggregateState state;
        bool is_stale = false;
    };

    void reset(std::size_t ranks) override {
        DistinctValues::reset(ranks);
        plant_tree(ranks);
    }

    void plant_tree(std::size_t ranks) {
        ranks_ = ranks;
        leaves_ = std::min(std::bit_ceil(ranks / kFewestLeafRanks + 1), most_leaves_);
        leaf_ranks_ = ranks / leaves_ + 1;
        nodes_.clear();
        nodes_.reserve(2 * leaves_);
        while (nodes_.size() < 2 * leaves_) nodes_.push_back({{*accumulator_, memory_}});
    }

    void change(std::size_t rank, bool has_entered) override {
        if (is_distinct_) {
            const Tally tally = note(rank, has_entered);
            const bool has_equals = tally.count > (has_entered ? 1U : 0U);
            if (has_equals && (are_equals_alike_ || first_member(tally.first_rank) < rank)) return;
            rank = tally.first_rank;
        }
        for (std::size_t node = leaves_ + rank / leaf_ranks_; node > 0 && !nodes_[node].is_stale; node /= 2)
            nodes_[node].is_stale = true;
    }

    void finish(Vector& out, std::size_t row, GenerationContext& arena) override {
        state_of(1).finish(out, row, arena);
    }

    const AggregateState& state_of(std::size_t node) {
        AggregateState& state = nodes_[node].state;
        if (!std::exchange(nodes_[node].is_stale, false)) return state;
        state.restart();
        if (node < leaves_) {
            state.combine(state_of(2 * node));
            state.combine(state_of(2 * node + 1));
        } else {
            const std::size_t first = (node - leaves_) * leaf_ranks_;
            add_values({first, std::min(first + leaf_ranks_, ranks_)}, state);
        }
        return state;
    }

    void add_values(RowRange ranks, AggregateState& state) {
        const CountedSet& chosen = is_distinct_ ? present_ : frame_.members();
        for (std::size_t rank = chosen.next(ranks.begin, ranks.end); rank < ranks.end; interrupt_.check()) {
            std::array<RowPointer, kBatchRows> rows;
            std::size_t count = 0;
            std::size_t member = member_for(rank);
            do {
                rows[count++] = values_.row(member);
                rank = chosen.next(rank + 1, ranks.end);
            } while (rank < ranks.end && (member = member_for(rank)) < values_.rows().end);
            frame_.sorted().packer().present({rows.data(), count}, batch_);
            state.add(batch_.columns_at(frame_.arguments()), all_rows(count));
        }
    }

    std::size_t member_for(std::size_t rank) const { return is_distinct_ ? first_member(rank) : rank; }

    const Interrupt& interrupt_;
    bool is_distinct_;
    /// Then it does not matter which of them is first.
    bool are_equals_alike_;
    std::unique_ptr<Accumulator> accumulator_;
    std::size_t most_leaves_;
    FreeListContext memory_;
    /// Node n has the children 2n and 2n + 1.
    std::pmr::vector<Node> nodes_;
    std::size_t ranks_ = 0;
    std::size_t leaves_ = 1;
    std::size_t leaf_ranks_ = 1;
    Batch batch_;
};

}  // namespace

std::unique_ptr<FrameAggregate> make_ranked_aggregate(const WindowRows& rows, const AggregateCall& call,
                                                      std::size_t share) {
    if (call.fraction) return std::make_unique<MovingPercentile>(rows, call, share);
    if (call.kind == AggregateKind::kMode) return std::make_unique<MovingMode>(rows, call, share);
    if (call.kind == AggregateKind::kCount && call.distinct)
        return std::make_unique<MovingDistinctCount>(rows, call, share);
    return std::make_unique<MovingOrderedAggregate>(rows, call, share);
}

}  // namespace sortie::engine
