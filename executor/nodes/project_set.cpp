// Calls set-returning functions for each row, and gives the row once beside each of their values.

#include "executor/nodes/stages.hpp"
#include "types/arena_copy.hpp"
#include "types/batch_size.hpp"
#include "types/functions/table_functions.hpp"

namespace sortie::engine {
namespace {

class ProjectSetOperator final : public Operator {
public:
    ProjectSetOperator(const Site& site, OperatorPtr input)
        : node_(*site.plan.as<ProjectSet>()),
          interrupt_(site.workspace.interrupt),
          input_(std::move(input)),
          first_own_(site.plan.inputs[0].output.size()),
          arena_(&site.workspace.context, kArenaBlocks),
          output_(site.output_types(), site.workspace.context) {
        for (const SetCall& call : node_.calls)
            calls_.push_back({*call.function, positions_of(site.plan.inputs[0].output, call.args)});
    }

    Batch* next() override {
        while ((batch_ != nullptr && row_ < batch_->size()) || read_batch()) {
            interrupt_.check();
            arena_.reset();
            const std::size_t most = rows_per_batch(output_.column_count());
            for (std::size_t i = first_own_; i < output_.column_count(); ++i) output_.fill(i).reset(most);
            std::size_t count = 0;
            while (row_ < batch_->size() && count < most && arena_.bytes() < kBytesPerBatch)
                count += expand_row(count, most - count);
            if (count == 0) continue;
            output_.set_size(count);
            for (std::size_t i = 0; i < first_own_; ++i)
                output_.refer(i, *batch_, i, {sources_.data(), count});
            for (std::size_t i = first_own_; i < output_.column_count(); ++i) output_.fill(i);
            return &output_;
        }
        return nullptr;
    }

private:
    struct RunningCall {
        const TableFunction& function;
        std::vector<std::size_t> args;
        Generator generate = {};
        std::size_t made = 0;
    };

    bool read_batch() {
        row_ = 0;
        return (batch_ = input_->next()) != nullptr;
    }

    /// Makes up to `most` rows of the current one, from `first` on, and moves past it if that was all.
    std::size_t expand_row(std::size_t first, std::size_t most) {
        std::size_t count = node_.keeps_empty && ordinal_ == 0 ? 1 : 0;
        bool has_values = false;
        for (std::size_t column = first_own_; RunningCall & call : calls_) {
            if (ordinal_ == 0) start(call);
            Vector& values = output_.fill(column++);
            call.made = call.generate(&values, first, most);
            count = std::max(count, call.made);
            has_values |= call.made > 0;
            for (std::size_t row = first; values.type().form() == Form::kBytes && row < first + call.made;
                 ++row) {
                if (!values.is_null(row))
                    values.data<std::string_view>()[row] =
                        copy_to(arena_, values.data<std::string_view>()[row]);
            }
        }
        for (std::size_t column = first_own_; const RunningCall& call : calls_) {
            for (std::size_t row = call.made; row < count; ++row) output_.fill(column).set_null(first + row);
            ++column;
        }
        if (node_.with_ordinality) {
            Vector& ordinals = output_.fill(output_.column_count() - 1);
            std::iota(ordinals.data<std::int64_t>() + first, ordinals.data<std::int64_t>() + first + count,
                      ordinal_ + 1);
            if (count > 0 && !has_values) ordinals.set_null(first);
        }
        std::fill_n(&sources_[first], count, row_);
        ordinal_ += static_cast<std::int64_t>(count);
        if (count < most) {
            ++row_;
            ordinal_ = 0;
        }
        return count;
    }

    void start(RunningCall& call) {
        args_.clear();
        for (const std::size_t position : call.args) args_.push_back(batch_->column(position).get(row_));
        call.generate = call.function.call(args_);
    }

    const ProjectSet& node_;
    const Interrupt& interrupt_;
    OperatorPtr input_;
    std::size_t first_own_;
    std::vector<RunningCall> calls_;
    std::vector<Value> args_;

    Batch* batch_ = nullptr;
    RowIndex row_ = 0;
    /// How many rows the current one has made.
    std::int64_t ordinal_ = 0;
    /// The input row of each output row.
    std::array<RowIndex, kBatchRows> sources_;
    GenerationContext arena_;
    Batch output_;
};

}  // namespace

StagePtr make_project_set(const Site& site, StagePtr input) {
    return make_step(std::move(input), [=](OperatorPtr rows, const Worker&) {
        return std::make_unique<ProjectSetOperator>(site, std::move(rows));
    });
}

}  // namespace sortie::engine
