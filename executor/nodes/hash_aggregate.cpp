// Aggregates groups that arrive in any order, in a hash table.
//
// When the table has used its memory it takes no new groups. Rows of the groups it has go on being
// added; the rest are written to partitions, each of which is later aggregated in the same way. Every
// round finishes at least one group, so this ends however the keys are spread.

#include "executor/aggregate/row_feed.hpp"
#include "executor/hash/partitions.hpp"
#include "executor/nodes/operators.hpp"
#include "memory/allowance.hpp"
#include "memory/free_list_context.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {
namespace {

class HashAggregateOperator final : public Operator {
public:
    HashAggregateOperator(const Plan& plan, OperatorPtr input, Runtime& runtime)
        : runtime_(runtime),
          context_(&runtime.context),
          allowance_(context_.budget(), runtime.node_share),
          key_columns_(positions_of(plan.inputs[0].output, plan.as<Aggregate>()->groups)),
          input_packer_(runtime.types_of(plan.inputs[0].output)),
          key_packer_(input_packer_.types(), key_columns_),
          calls_(lay_out_calls(plan)),
          grown_states_(&context_, {2 * kKiB, 4 * kKiB, std::clamp(allowance_.cap() / 16, 4 * kKiB, kMiB)}),
          table_(key_packer_, first_positions(key_columns_.size()), state_bytes_, context_, allowance_.cap()),
          area_(runtime.spill),
          input_(std::move(input)),
          arena_(&runtime.context, kArenaBlocks),
          output_(runtime.types_of(plan.output), runtime.context) {}

    Batch* next() override {
        runtime_.interrupt.check();
        while (unread_.empty()) {
            if (!input_ && !open_partition()) return nullptr;
            aggregate_input();
        }
        return finish_groups();
    }

    void report(MemoryReport& report) const override {
        report.peak_bytes = std::max(report.peak_bytes, context_.peak_bytes());
        report.spilled_bytes += area_.bytes_written;
    }

private:
    struct HashedCall {
        std::unique_ptr<Accumulator> accumulator;
        RowFeed feed;
        std::size_t offset;
    };
    struct Partition {
        SpilledRows rows;
        std::size_t depth;
    };

    std::vector<HashedCall> lay_out_calls(const Plan& plan) {
        std::vector<HashedCall> calls;
        for (const AggregateCall& call : plan.as<Aggregate>()->calls) {
            calls.push_back({make_accumulator(call, runtime_.query),
                             RowFeed(feed_rule(call, plan.inputs[0].output), runtime_.context),
                             state_bytes_});
            state_bytes_ += calls.back().accumulator->state_bytes();
        }
        return calls;
    }

    bool open_partition() {
        // The states own nothing outside this context, so they need no destroying.
        table_.clear();
        grown_states_.reset();
        if (pending_.empty()) return false;
        depth_ = pending_.back().depth;
        input_ = std::make_unique<PartitionReader>(std::move(pending_.back().rows), input_packer_, area_,
                                                   context_, runtime_);
        pending_.pop_back();
        return true;
    }

    void aggregate_input() {
        std::optional<PartitionWriter> overflow;
        while (Batch* batch = input_->next()) add(*batch, overflow);
        input_.reset();
        unread_ = table_.entries();
        if (!overflow) return;
        for (SpilledRows& rows : overflow->finish()) {
            if (rows.rows > 0) pending_.push_back({std::move(rows), depth_ + 1});
        }
    }

    void add(Batch& batch, std::optional<PartitionWriter>& overflow) {
        HashedKeys keys;
        keys.assign(batch, key_columns_, depth_);
        table_.prefetch(keys);

        std::array<std::byte*, kBatchRows> states;
        std::array<RowIndex, kBatchRows> homeless;
        std::size_t homeless_count = 0;
        for (const RowIndex row : all_rows(batch.size())) {
            RowHashTable::Entry* entry = table_.find(keys, row);
            if (entry == nullptr && !overflow) {
                if (has_room()) {
                    entry = start_group(batch, row, keys.hash(row));
                } else {
                    overflow.emplace(input_packer_, area_, context_, allowance_.granted(),
                                     PartitionWriter::fan_out(allowance_.granted()));
                }
            }
            states[row] = entry ? entry->extra() : nullptr;
            if (entry == nullptr) homeless[homeless_count++] = row;
        }
        if (homeless_count > 0) overflow->add(batch, {homeless.data(), homeless_count}, keys);

        for (HashedCall& call : calls_) {
            call.feed.start(batch);
            Selection rows = call.feed.rows();
            std::array<RowIndex, kBatchRows> housed;
            if (homeless_count > 0) {
                rows = {housed.begin(), std::ranges::copy_if(rows, housed.begin(), [&](RowIndex row) {
                                            return states[row];
                                        }).out};
            }
            call.accumulator->add_each(states.data(), call.offset, call.feed.args(), rows);
        }
    }

    bool has_room() {
        if (depth_ == 0 && runtime_.settings.must_spill(table_.entries().size())) return false;
        const std::size_t held = table_.bytes_to_grow() + grown_states_.bytes();
        // The remaining third is for the partitions' buffers, and for states that keep growing.
        return table_.entries().empty() || allowance_.covers(held + held / 2);
    }

    RowHashTable::Entry* start_group(Batch& batch, RowIndex row, std::uint64_t hash) {
        RowHashTable::Entry* entry = table_.insert(batch, row, hash);
        for (const HashedCall& call : calls_)
            call.accumulator->start(entry->extra() + call.offset, grown_states_);
        return entry;
    }

    Batch* finish_groups() {
        const std::size_t most = std::min(unread_.size(), kBatchRows);
        arena_.reset();
        for (std::size_t i = key_columns_.size(); i < output_.column_count(); ++i)
            output_.fill(i).reset(most);
        std::array<RowPointer, kBatchRows> keys;
        std::size_t row = 0;
        for (; row < most && arena_.bytes() < kBytesPerBatch; ++row) {
            keys[row] = table_.row_of(unread_[row]);
            for (std::size_t column = key_columns_.size(); const HashedCall& call : calls_) {
                call.accumulator->finish(unread_[row]->extra() + call.offset, output_.fill(column++), row,
                                         arena_);
            }
        }
        for (const Field& field : key_packer_.layout().fields())
            field.decode({keys.data(), row}, output_.fill(field.index));
        unread_ = unread_.subspan(row);
        output_.set_filled(row);
        return &output_;
    }

    Runtime& runtime_;
    Context context_;
    Allowance allowance_;
    std::vector<std::size_t> key_columns_;
    RowPacker input_packer_;
    RowPacker key_packer_;
    std::size_t state_bytes_ = 0;
    std::vector<HashedCall> calls_;
    FreeListContext grown_states_;
    RowHashTable table_;
    SpillArea area_;
    std::vector<Partition> pending_;
    OperatorPtr input_;
    std::size_t depth_ = 0;
    std::span<RowHashTable::Entry* const> unread_;
    GenerationContext arena_;
    Batch output_;
};

}  // namespace

OperatorPtr make_hash_aggregate(const Plan& plan, OperatorPtr input, Runtime& runtime) {
    return std::make_unique<HashAggregateOperator>(plan, std::move(input), runtime);
}

}  // namespace sortie::engine
