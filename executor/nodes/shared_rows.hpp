#pragma once

#include "executor/pipeline/drain.hpp"
#include "executor/spill/partitioned_rows.hpp"

namespace sortie::engine {

/// The rows of a WITH query that is named more than once. Its first reader runs it, for all. Thread-safe.
class SharedRows final : private Sink {
public:
    SharedRows(std::vector<Type> types, std::size_t share, const Workspace& workspace)
        : types_(std::move(types)), share_(share), workspace_(workspace) {}

    /// `build` is called by the first to ask.
    const PartitionedRows& get(const std::function<StagePtr()>& build, Environment& environment) {
        const std::lock_guard lock(mutex_);
        if (is_whole_) return *rows_;
        drain(build(), *this, environment, workspace_.workers);
        rows_->finish();
        is_whole_ = true;
        return *rows_;
    }

private:
    void prepare(std::size_t workers) override {
        rows_.emplace(types_, PartitionedRows::Shape{.writers = workers, .share = share_}, workspace_.context,
                      workspace_);
    }

    void add(Batch& batch, std::size_t worker, std::size_t /*morsel*/) override {
        rows_->add(worker, batch, all_rows(batch.size()), nullptr);
    }

    std::vector<Type> types_;
    std::size_t share_;
    const Workspace& workspace_;
    std::mutex mutex_;
    bool is_whole_ = false;
    std::optional<PartitionedRows> rows_;
};

}  // namespace sortie::engine
