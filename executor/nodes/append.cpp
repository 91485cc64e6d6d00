#include "executor/nodes/stages.hpp"

namespace sortie::engine {
namespace {

class AppendStage final : public Stage {
public:
    AppendStage(const Site& site, std::function<StagePtr(const PhysicalPlan&)> build)
        : unread_(site.plan.inputs),
          most_workers_(site.most_workers),
          expected_workers_(site.pipeline.workers),
          build_(std::move(build)) {}

    std::optional<Wave> next_wave() override {
        for (; !unread_.empty(); unread_ = unread_.subspan(1)) {
            if (!current_) current_ = build_(unread_.front());
            if (const std::optional<Wave> wave = current_->next_wave()) {
                return Wave{std::min(wave->workers, most_workers_),
                            std::min(std::max(wave->later_workers, expected_workers_), most_workers_)};
            }
            current_.reset();
        }
        return {};
    }

    Lane open(const Worker& worker) override { return current_->open(worker); }

private:
    std::span<const PhysicalPlan> unread_;
    std::size_t most_workers_;
    std::size_t expected_workers_;
    std::function<StagePtr(const PhysicalPlan&)> build_;
    StagePtr current_;
};

}  // namespace

StagePtr make_append(const Site& site, std::function<StagePtr(const PhysicalPlan&)> build) {
    return std::make_unique<AppendStage>(site, std::move(build));
}

}  // namespace sortie::engine
