#include "executor/expr/evaluator.hpp"
#include "executor/nodes/stages.hpp"
#include "types/arena_copy.hpp"

namespace sortie::engine {
namespace {

using ValueRows = std::span<const std::vector<Expression>>;

class ValuesStage final : public SingleWaveStage {
public:
    explicit ValuesStage(const Site& site)
        : site_(site),
          rows_(*site.plan.as<Values>()->rows),
          rows_per_morsel_(site.rows_per_morsel(kBatchRows, rows_.size())) {}

    Lane open(const Worker& worker) override { return lane_of<Reader>(*this, worker.environment); }

private:
    class Reader final : public Source {
    public:
        Reader(ValuesStage& stage, Environment& environment)
            : stage_(stage),
              environment_(environment),
              arena_(&environment.context, kArenaBlocks),
              batch_(stage.site_.output_types(), environment.context) {}

        std::optional<std::size_t> take_morsel() override {
            const std::optional<std::size_t> morsel = stage_.morsels_.take();
            if (!morsel) return {};
            unread_ = stage_.rows_.subspan(*morsel * stage_.rows_per_morsel_);
            unread_ = unread_.first(std::min(unread_.size(), stage_.rows_per_morsel_));
            return morsel;
        }

        Batch* next() override {
            if (unread_.empty()) return nullptr;
            environment_.interrupt.check();
            const std::size_t most = std::min(unread_.size(), rows_per_batch(batch_.column_count()));
            arena_.reset();
            for (std::size_t i = 0; i < batch_.column_count(); ++i) batch_.fill(i).reset(most);

            std::size_t row = 0;
            for (; row < most && arena_.bytes() < kBytesPerBatch; ++row) {
                for (std::size_t i = 0; i < batch_.column_count(); ++i) {
                    set_copy(batch_.fill(i), row, evaluate_once(unread_[row][i], environment_), arena_);
                }
            }
            unread_ = unread_.subspan(row);
            batch_.set_filled(row);
            return &batch_;
        }

    private:
        ValuesStage& stage_;
        Environment& environment_;
        ValueRows unread_;
        GenerationContext arena_;
        Batch batch_;
    };

    std::size_t start() override {
        const std::size_t morsels = (rows_.size() + rows_per_morsel_ - 1) / rows_per_morsel_;
        morsels_.restart(morsels);
        return morsels <= 1 ? 1 : site_.workers_for(rows_.size(), site_.plan.estimate.width);
    }

    Site site_;
    ValueRows rows_;
    std::size_t rows_per_morsel_;
    MorselCounter morsels_;
};

}  // namespace

StagePtr make_values(const Site& site) { return std::make_unique<ValuesStage>(site); }

}  // namespace sortie::engine
