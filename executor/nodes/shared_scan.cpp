// Reads a WITH query that is named more than once. The first reader runs it, and keeps its rows for all.

#include "executor/nodes/operators.hpp"
#include "executor/spill/row_store.hpp"

namespace sortie::engine {
namespace {

class SharedScanOperator final : public Operator {
public:
    SharedScanOperator(const Plan& plan, Runtime& runtime)
        : scan_(*plan.as<SharedScan>()),
          runtime_(runtime),
          batch_(runtime.types_of(plan.output), runtime.context) {}

    Batch* next() override {
        runtime_.interrupt.check();
        if (!cursor_) cursor_.emplace(store());
        if (position_ == store().size()) return nullptr;
        cursor_->seek(position_);
        const Batch& page = cursor_->page();
        position_ += page.size();
        batch_.set_rows(page.rows(), *page.layout(), scan_.fields);
        return &batch_;
    }

private:
    RowStore& store() {
        std::shared_ptr<RowStore>& rows = runtime_.shared_rows[scan_.index];
        if (rows) return *rows;
        const Plan& plan = runtime_.query.shared[scan_.index];
        rows = std::make_shared<RowStore>(runtime_.types_of(plan.output), runtime_.node_share, runtime_);
        const OperatorPtr source = runtime_.build(plan, runtime_);
        while (Batch* batch = source->next()) rows->add(*batch, all_rows(batch->size()));
        return *rows;
    }

    const SharedScan& scan_;
    Runtime& runtime_;
    std::optional<RowStore::Cursor> cursor_;
    std::size_t position_ = 0;
    Batch batch_;
};

}  // namespace

OperatorPtr make_shared_scan(const Plan& plan, Runtime& runtime) {
    return std::make_unique<SharedScanOperator>(plan, runtime);
}

}  // namespace sortie::engine
