// Joins by putting the right input into a hash table and looking up each left row. A join with no
// keys is the same thing with one chain, which makes it a nested loop.
//
// If the right input does not fit, both inputs are split by hash into pairs of partitions, and each
// pair is joined in the same way. Splitting cannot help when one key has too many rows, or there are
// no keys. Then the right rows are taken a tableful at a time, the left ones are read again for each,
// and two bits for each left row remember what it has matched so far.

#include "executor/hash/join_probe.hpp"
#include "executor/hash/partitions.hpp"
#include "executor/nodes/operators.hpp"
#include "memory/allowance.hpp"

namespace sortie::engine {
namespace {

std::vector<std::size_t> key_positions(const Plan& plan, std::size_t side) {
    std::vector<std::size_t> positions;
    for (const JoinKey& key : plan.as<Join>()->keys) {
        positions.push_back(
            position_of(plan.inputs[side].output, (side == 0 ? key.left : key.right).as<ColumnRef>()->id));
    }
    return positions;
}

/// What each left row has matched so far, in two bits.
class MatchMemory {
public:
    explicit MatchMemory(Context& context) : bits_(context) {}

    bool is_in_use() const { return !bits_.empty(); }
    void start(std::size_t rows) { bits_.assign(rows / 4 + 1, 0); }
    void release() { bits_.release(); }

    Match get(std::size_t row) const {
        return is_in_use() ? static_cast<Match>(bits_[row / 4] >> shift(row) & 3) : Match::kNone;
    }
    void set(std::size_t row, Match match) {
        const unsigned others = bits_[row / 4] & ~(3U << shift(row));
        bits_[row / 4] = static_cast<std::uint8_t>(others | static_cast<unsigned>(match) << shift(row));
    }

private:
    static std::size_t shift(std::size_t row) { return row % 4 * 2; }

    Array<std::uint8_t> bits_;
};

class HashJoinOperator final : public Operator {
public:
    HashJoinOperator(const Plan& plan, OperatorPtr left, OperatorPtr right, Runtime& runtime)
        : join_(*plan.as<Join>()),
          runtime_(runtime),
          keeps_right_(join_.kind == JoinKind::kRight || join_.kind == JoinKind::kFull),
          keeps_left_(join_.kind != JoinKind::kInner && join_.kind != JoinKind::kRight),
          context_(&runtime.context),
          allowance_(context_.budget(), runtime.node_share),
          area_(runtime.spill),
          left_{RowPacker(runtime.types_of(plan.inputs[0].output)), key_positions(plan, 0), std::move(left)},
          right_{RowPacker(runtime.types_of(plan.inputs[1].output)), key_positions(plan, 1),
                 std::move(right)},
          table_(right_.packer, right_.keys, keeps_right_ ? 1 : 0, context_, allowance_.cap()),
          probe_(plan, table_, right_.packer.layout(), runtime),
          remembered_(context_),
          output_(plan.output, plan, right_.packer.layout(), runtime) {}

    Batch* next() override {
        Batch* batch = nullptr;
        while (batch == nullptr && phase_ != Phase::kDone) {
            runtime_.interrupt.check();
            switch (phase_) {
                case Phase::kFillTable: fill_table(); break;
                case Phase::kReadLeft: read_left(); break;
                case Phase::kMatch: batch = probe_.is_done() ? settle_left_rows() : matched_pairs(); break;
                default: batch = unmatched_right_rows();
            }
        }
        return batch;
    }

    void report(MemoryReport& report) const override {
        report.peak_bytes = std::max(report.peak_bytes, context_.peak_bytes());
        report.spilled_bytes += area_.bytes_written;
    }

private:
    enum class Phase : std::uint8_t { kFillTable, kReadLeft, kMatch, kUnmatchedRight, kDone };

    struct Side {
        RowPacker packer;
        std::vector<std::size_t> keys;
        OperatorPtr rows;
    };
    struct PartitionPair {
        SpilledRows left;
        SpilledRows right;
        std::size_t depth = 0;
        bool can_split = true;
    };

    void fill_table() {
        table_.clear();
        while (!unloaded_.empty() || read_right()) {
            if (pair_.depth == 0 && runtime_.settings.must_spill(table_.entries().size())) return split();
            const std::size_t held = table_.bytes_to_grow();
            if (!table_.entries().empty() && !allowance_.covers(held + held / 2)) {
                if (pair_.can_split) return split();
                break;
            }
            load(unloaded_.front());
            unloaded_ = unloaded_.subspan(1);
        }
        table_.relink();
        if (pair_.depth > 0) left_.rows = read_back(pair_.left, left_);
        left_position_ = 0;
        const bool needs_left = !table_.entries().empty() || (keeps_left_ && join_.kind != JoinKind::kSemi) ||
                                remembered_.is_in_use();
        phase_ = needs_left ? Phase::kReadLeft : Phase::kUnmatchedRight;
    }

    bool read_right() {
        runtime_.interrupt.check();
        right_batch_ = right_.rows ? right_.rows->next() : nullptr;
        if (right_batch_ == nullptr) {
            right_.rows.reset();
            return false;
        }
        right_keys_.assign(*right_batch_, right_.keys, pair_.depth);
        unloaded_ = all_rows(right_batch_->size());
        right_has_rows_ = true;
        right_has_null_ |= join_.null_aware && std::ranges::any_of(unloaded_, [&](RowIndex row) {
                               return right_keys_.columns()[0]->is_null(row);
                           });
        return true;
    }

    void load(RowIndex row) {
        if (!keeps_right_ && has_null_key(join_, right_keys_, row)) return;
        const bool one_per_key = keeps_left_rows_only(join_.kind) && !join_.condition && !join_.mark_test;
        if (one_per_key && table_.find(right_keys_, row)) return;
        table_.insert(*right_batch_, row, right_keys_.hash(row));
    }

    void split() {
        const std::size_t count = right_.keys.empty() ? 1 : PartitionWriter::fan_out(allowance_.granted());
        std::optional<PartitionWriter> writer(std::in_place, right_.packer, area_, context_,
                                              allowance_.granted(), count);
        for (RowHashTable::Entry* entry : table_.entries()) writer->add(table_.row_of(entry), entry->hash);
        table_.clear();
        do {
            writer->add(*right_batch_, std::exchange(unloaded_, {}), right_keys_);
        } while (read_right());
        std::vector<SpilledRows> rights = writer->finish();

        writer.emplace(left_.packer, area_, context_, allowance_.granted(), count);
        if (pair_.depth > 0) left_.rows = read_back(pair_.left, left_);
        HashedKeys left_keys;
        while (Batch* batch = left_.rows->next()) {
            left_keys.assign(*batch, left_.keys, pair_.depth);
            writer->add(*batch, all_rows(batch->size()), left_keys);
        }
        std::vector<SpilledRows> lefts = writer->finish();

        std::size_t total = 0;
        for (const SpilledRows& rows : rights) total += rows.rows;
        for (std::size_t i = 0; i < count; ++i) {
            const bool has_shrunk = rights[i].rows < total - total / 8;
            pending_.push_back({std::move(lefts[i]), std::move(rights[i]), pair_.depth + 1, has_shrunk});
        }
        start_next_pair();
    }

    void start_next_pair() {
        left_.rows.reset();
        table_.clear();
        remembered_.release();
        pair_.left.release();
        pair_.right.release();
        phase_ = pending_.empty() ? Phase::kDone : Phase::kFillTable;
        if (pending_.empty()) return;
        pair_ = std::move(pending_.back());
        pending_.pop_back();
        right_.rows = read_back(pair_.right, right_);
    }

    OperatorPtr read_back(const SpilledRows& rows, const Side& side) {
        return std::make_unique<PartitionReader>(rows, side.packer, area_, context_, runtime_);
    }

    void read_left() {
        left_batch_ = left_.rows->next();
        phase_ = left_batch_ ? Phase::kMatch : Phase::kUnmatchedRight;
        unchecked_ = table_.entries();
        if (left_batch_ == nullptr) return;
        for (std::size_t row = 0; row < left_batch_->size(); ++row)
            matches_[row] = remembered_.get(left_position_ + row);
        probe_.start(*left_batch_, left_.keys, pair_.depth, {matches_.data(), left_batch_->size()});
    }

    Batch* matched_pairs() {
        probe_.advance();
        if (probe_.left_rows().empty() || keeps_left_rows_only(join_.kind)) return nullptr;
        if (keeps_right_) {
            for (const RowPointer row : probe_.right_rows()) table_.extra_of(row)[0] = std::byte{1};
        }
        return &output_.assemble(left_batch_, probe_.left_rows(), probe_.right_rows());
    }

    void remember_matches() {
        if (!remembered_.is_in_use()) remembered_.start(pair_.left.rows);
        for (std::size_t row = 0; row < left_batch_->size(); ++row)
            remembered_.set(left_position_ + row, matches_[row]);
    }

    /// The left rows that are output for having a match, or none, once all right rows have been tried.
    Batch* settle_left_rows() {
        phase_ = Phase::kReadLeft;
        if (!keeps_left_) return nullptr;
        const bool has_more_right_rows = !unloaded_.empty();
        if (has_more_right_rows) remember_matches();
        left_position_ += left_batch_->size();
        if (has_more_right_rows) return nullptr;
        if (join_.kind == JoinKind::kMark) return &marked_left_rows();

        std::array<RowIndex, kBatchRows> rows;
        const auto is_output = [&](RowIndex row) {
            return (matches_[row] == Match::kFound) == (join_.kind == JoinKind::kSemi);
        };
        const Selection settled{
            rows.begin(), std::ranges::copy_if(all_rows(left_batch_->size()), rows.begin(), is_output).out};
        return settled.empty() ? nullptr : &output_.assemble(left_batch_, settled, {});
    }

    Batch& marked_left_rows() {
        Batch& batch = output_.assemble(left_batch_, all_rows(left_batch_->size()), {});
        Vector& marks = batch.fill(batch.column_count() - 1);
        marks.reset(batch.size());
        for (std::size_t row = 0; row < batch.size(); ++row) {
            const bool compared_with_null =
                join_.null_aware &&
                (right_has_null_ || (right_has_rows_ && left_batch_->column(left_.keys[0]).is_null(row)));
            marks.data<std::int64_t>()[row] = matches_[row] == Match::kFound;
            if (matches_[row] == Match::kUnknown || (matches_[row] == Match::kNone && compared_with_null))
                marks.set_null(row);
        }
        return batch;
    }

    Batch* unmatched_right_rows() {
        std::array<RowPointer, kBatchRows> rows;
        std::size_t count = 0;
        for (; keeps_right_ && !unchecked_.empty() && count < kBatchRows;
             unchecked_ = unchecked_.subspan(1)) {
            if (unchecked_.front()->extra()[0] == std::byte{0})
                rows[count++] = table_.row_of(unchecked_.front());
        }
        if (count > 0) return &output_.assemble(nullptr, {}, {rows.data(), count});
        phase_ = Phase::kFillTable;
        if (unloaded_.empty()) start_next_pair();
        return nullptr;
    }

    const Join& join_;
    Runtime& runtime_;
    bool keeps_right_;
    bool keeps_left_;
    Context context_;
    Allowance allowance_;
    SpillArea area_;
    Side left_;
    Side right_;
    RowHashTable table_;
    JoinProbe probe_;
    Phase phase_ = Phase::kFillTable;

    PartitionPair pair_;
    std::vector<PartitionPair> pending_;

    Batch* right_batch_ = nullptr;
    HashedKeys right_keys_;
    Selection unloaded_;
    bool right_has_rows_ = false;
    bool right_has_null_ = false;
    std::span<RowHashTable::Entry* const> unchecked_;

    Batch* left_batch_ = nullptr;
    std::size_t left_position_ = 0;
    std::array<Match, kBatchRows> matches_;
    MatchMemory remembered_;
    PairBatch output_;
};

}  // namespace

OperatorPtr make_hash_join(const Plan& plan, OperatorPtr left, OperatorPtr right, Runtime& runtime) {
    return std::make_unique<HashJoinOperator>(plan, std::move(left), std::move(right), runtime);
}

}  // namespace sortie::engine
