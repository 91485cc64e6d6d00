#pragma once

#include "executor/spill/store_scan.hpp"
#include "session/commands/statement_scope.hpp"

namespace sortie::engine {

/// The result of a statement that changes something. That must end before the host reads a row, so the rows
/// wait here, or on disk.
class HeldRows {
public:
    HeldRows(std::span<const Type> types, StatementScope& scope)
        : workspace_{scope.memory, scope.spill, scope.workers, scope.interrupt, scope.settings},
          store_(types,
                 std::clamp(scope.memory.budget().workspace() / 16, Allowance::kMinimum, kLargestShare),
                 workspace_) {}

    void add(Batch& batch) { store_.add(batch, all_rows(batch.size())); }
    const std::vector<Type>& types() const { return store_.packer().types(); }
    std::size_t size() const { return store_.size(); }
    /// After the last add().
    void finish() {
        store_.finish();
        reader_.emplace(store_, workspace_.context).open({0, store_.size()});
    }
    /// Null at the end.
    Batch* next() { return reader_->next(); }

private:
    static constexpr std::size_t kLargestShare = 16 * kMiB;  // it is held while other statements run

    Workspace workspace_;
    RowStore store_;
    std::optional<StoreReader> reader_;
};

}  // namespace sortie::engine
