#include "executor/join/probe_step.hpp"

namespace sortie::engine {
namespace {

class ProbeOperator final : public Operator {
public:
    ProbeOperator(const ProbeTask& task, std::unique_ptr<Candidates> candidates, Lane left,
                  Environment& environment)
        : task_(task),
          join_(task.join),
          kind_(join_.join.kind),
          input_(std::move(left)),
          interrupt_(environment.interrupt),
          probe_(join_, std::move(candidates), environment),
          output_(join_.plan.output, join_, environment) {}

    Batch* next() override {
        while (left_ != nullptr || read_left()) {
            interrupt_.check();
            if (Batch* batch = probe_.is_done() ? settle(*std::exchange(left_, nullptr)) : matched_pairs())
                return batch;
        }
        return nullptr;
    }

private:
    std::size_t first_position() const {
        return static_cast<const PartitionReader*>(input_.source)->position();
    }

    bool read_left() {
        left_ = input_.top->next();
        if (left_ == nullptr) return false;
        std::fill_n(matches_.begin(), left_->size(), Match::kNone);
        for (std::size_t row = 0; task_.memory != nullptr && row < left_->size(); ++row)
            matches_[row] = task_.memory->get(first_position() + row);
        probe_.start(*left_, matches_.data());
        return true;
    }

    Batch* matched_pairs() {
        probe_.advance();
        if (probe_.left_rows().empty() || keeps_left_rows_only(kind_) || join_.only_flags_right)
            return nullptr;
        return &output_.assemble(left_, probe_.left_rows(), probe_.right_rows());
    }

    /// The left rows that are output for having a match, or none, once all right rows have been tried.
    Batch* settle(Batch& left) {
        if (!join_.keeps_left) return nullptr;
        if (!task_.is_last_table) {
            for (std::size_t row = 0; row < left.size(); ++row)
                task_.memory->add(first_position() + row, matches_[row]);
            return nullptr;
        }
        if (kind_ == JoinKind::kMark) return &marked(left);

        std::size_t count = 0;
        for (const RowIndex row : all_rows(left.size())) {
            settled_[count] = row;
            count += (matches_[row] == Match::kFound) == (kind_ == JoinKind::kSemi);
        }
        return count == 0 ? nullptr : &output_.assemble(&left, {settled_.data(), count}, {});
    }

    Batch& marked(Batch& left) {
        Batch& batch = output_.assemble(&left, all_rows(left.size()), {});
        Vector& marks = batch.fill(batch.column_count() - 1);
        marks.reset(batch.size());
        for (std::size_t row = 0; row < batch.size(); ++row) {
            const bool compared_with_null =
                join_.join.null_aware &&
                (task_.right.has_null ||
                 (task_.right.has_rows && left.column(join_.left_keys[0]).is_null(row)));
            marks.data<std::int64_t>()[row] = matches_[row] == Match::kFound;
            if (matches_[row] == Match::kUnknown || (matches_[row] == Match::kNone && compared_with_null))
                marks.set_null(row);
        }
        return batch;
    }

    ProbeTask task_;
    const JoinShape& join_;
    JoinKind kind_;
    Lane input_;
    const Interrupt& interrupt_;
    JoinProbe probe_;
    Batch* left_ = nullptr;
    std::array<Match, kBatchRows> matches_;
    std::array<RowIndex, kBatchRows> settled_;
    PairBatch output_;
};

class RightRowsOperator final : public Operator {
public:
    RightRowsOperator(const JoinShape& join, OperatorPtr stored, Environment& environment)
        : join_(join),
          stored_(std::move(stored)),
          rows_(environment.context),
          output_(join.plan.output, join, environment) {}

    Batch* next() override {
        while (Batch* batch = stored_->next()) {
            rows_.clear();
            for (const RowPointer row : batch->rows()) {
                if ((row[join_.matched_offset] != std::byte{0}) == (join_.join.kind == JoinKind::kRightSemi))
                    rows_.push_back(row);
            }
            if (!rows_.empty()) return &output_.assemble(nullptr, {}, rows_.span());
        }
        return nullptr;
    }

private:
    const JoinShape& join_;
    OperatorPtr stored_;
    Array<RowPointer> rows_;
    PairBatch output_;
};

}  // namespace

OperatorPtr make_probe(const ProbeTask& task, std::unique_ptr<Candidates> candidates, Lane left,
                       Environment& environment) {
    return std::make_unique<ProbeOperator>(task, std::move(candidates), std::move(left), environment);
}

OperatorPtr make_right_rows(const JoinShape& join, OperatorPtr stored, Environment& environment) {
    return std::make_unique<RightRowsOperator>(join, std::move(stored), environment);
}

}  // namespace sortie::engine
