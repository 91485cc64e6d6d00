// The leaves of a plan.

#include "executor/expr/evaluator.hpp"
#include "executor/nodes/operators.hpp"
#include "executor/spill/row_store.hpp"
#include "memory/prefetch.hpp"
#include "storage/btree/index_scan.hpp"
#include "storage/buffer/page.hpp"

namespace sortie::engine {
namespace {

/// Presents the rows of a heap or index scan as they lie in their pages.
class TableRows {
public:
    TableRows(const Plan& plan, Runtime& runtime)
        : scan_(*plan.as<Scan>()), batch_(runtime.types_of(plan.output), runtime.context) {
        if (scan_.table->pages * kPageBytes <= kCachedBytes) return;
        const RowLayout& layout = scan_.table->layout;
        for (const std::size_t index : scan_.fields) {
            const Field& field = layout.fields()[index];
            bytes_read_ = std::max<std::size_t>(bytes_read_, field.offset + field.width);
        }
    }

    Batch* present(ScannedRows scanned) {
        if (scanned.rows.empty()) return nullptr;
        if (bytes_read_ > 0) {
            for (const RowPointer row : scanned.rows) prefetch(row, bytes_read_);
        }
        const RowLayout& layout = scan_.table->layout;
        if (!scan_.with_row_id) {
            batch_.set_rows(scanned.rows, layout, scan_.fields);
            return &batch_;
        }
        batch_.set_size(scanned.rows.size());
        for (std::size_t i = 0; i < scan_.fields.size(); ++i) {
            layout.fields()[scan_.fields[i]].decode(scanned.rows, batch_.fill(i));
        }
        Vector& ids = batch_.fill(scan_.fields.size());
        ids.reset(scanned.ids.size());
        std::ranges::copy(scanned.ids, ids.data<std::int64_t>());
        return &batch_;
    }

private:
    const Scan& scan_;
    Batch batch_;
    /// How far into each row the wanted columns reach; 0 if the table is small enough to be in cache.
    std::size_t bytes_read_ = 0;
};

class HeapScanOperator final : public Operator {
public:
    HeapScanOperator(const Plan& plan, std::shared_ptr<HeapCursor> cursor, Runtime& runtime)
        : plan_(plan),
          runtime_(runtime),
          cursor_(std::move(cursor)),
          scan_(*cursor_, runtime.context, plan.as<Scan>()->with_row_id),
          rows_(plan, runtime) {}

    Batch* next() override {
        runtime_.interrupt.check();
        runtime_.meter.update(plan_, [&] { return cursor_->progress(); });
        return rows_.present(scan_.next());
    }

private:
    const Plan& plan_;
    Runtime& runtime_;
    std::shared_ptr<HeapCursor> cursor_;
    HeapScan scan_;
    TableRows rows_;
};

std::vector<Value> evaluate_each(std::span<const Expression> expressions, Runtime& runtime) {
    std::vector<Value> values;
    values.reserve(expressions.size());
    for (const Expression& expression : expressions) values.push_back(evaluate_once(expression, runtime));
    return values;
}

class IndexScanOperator final : public Operator {
public:
    IndexScanOperator(const Plan& plan, std::shared_ptr<IndexScan> scan, std::size_t lanes, Runtime& runtime)
        : plan_(plan),
          runtime_(runtime),
          scan_(std::move(scan)),
          rows_(plan, runtime),
          rows_expected_(plan.estimate.rows / static_cast<double>(lanes)) {}

    Batch* next() override {
        runtime_.interrupt.check();
        const ScannedRows scanned = scan_->next();
        rows_read_ += static_cast<double>(scanned.rows.size());
        runtime_.meter.update(plan_, [&] { return std::min(rows_read_ / rows_expected_, 1.0); });
        return rows_.present(scanned);
    }

private:
    const Plan& plan_;
    Runtime& runtime_;
    std::shared_ptr<IndexScan> scan_;
    TableRows rows_;
    double rows_expected_;
    double rows_read_ = 0;
};

class SourceScanOperator final : public Operator {
public:
    SourceScanOperator(const Plan& plan, const SourceScan& scan, RowStream*& first_lane, Runtime& runtime)
        : plan_(plan),
          runtime_(runtime),
          args_(evaluate_each(scan.args, runtime)),
          stream_(first_lane ? first_lane->share() : scan.source->open(args_, scan.fields, runtime.context)),
          batch_(runtime.types_of(plan.output), runtime.context) {
        if (first_lane == nullptr) first_lane = stream_.get();
        for (const Type type : runtime.types_of(plan.output)) columns_.emplace_back(type, runtime.context);
    }

    Batch* next() override {
        runtime_.interrupt.check();
        runtime_.meter.update(plan_, [&] { return stream_->progress().value_or(0); });
        batch_.set_size(stream_->next(columns_));
        for (std::size_t i = 0; i < columns_.size(); ++i) batch_.lend(i, columns_[i]);
        return batch_.size() == 0 ? nullptr : &batch_;
    }

private:
    const Plan& plan_;
    Runtime& runtime_;
    std::vector<Value> args_;
    std::unique_ptr<RowStream> stream_;
    std::vector<Vector> columns_;
    Batch batch_;
};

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

class ValuesOperator final : public Operator {
public:
    ValuesOperator(const Plan& plan, Runtime& runtime)
        : runtime_(runtime),
          unread_(*plan.as<Values>()->rows),
          arena_(&runtime.context, kArenaBlocks),
          batch_(runtime.types_of(plan.output), runtime.context) {}

    Batch* next() override {
        runtime_.interrupt.check();
        const std::size_t most = std::min(unread_.size(), kBatchRows);
        arena_.reset();
        for (std::size_t i = 0; i < batch_.column_count(); ++i) batch_.fill(i).reset(most);
        std::size_t row = 0;
        for (; row < most && arena_.bytes() < kBytesPerBatch; ++row) {
            for (std::size_t i = 0; i < batch_.column_count(); ++i) {
                set_copy(batch_.fill(i), row, evaluate_once(unread_[row][i], runtime_), arena_);
            }
        }
        unread_ = unread_.subspan(row);
        batch_.set_filled(row);
        return row == 0 ? nullptr : &batch_;
    }

private:
    Runtime& runtime_;
    std::span<const std::vector<Expression>> unread_;
    GenerationContext arena_;
    Batch batch_;
};

}  // namespace

OperatorPtr make_heap_scan(const Plan& plan, std::shared_ptr<HeapCursor> cursor, Runtime& runtime) {
    return std::make_unique<HeapScanOperator>(plan, std::move(cursor), runtime);
}

OperatorPtr make_index_scan(const Plan& plan, std::shared_ptr<IndexScan> scan, std::size_t lanes,
                            Runtime& runtime) {
    return std::make_unique<IndexScanOperator>(plan, std::move(scan), lanes, runtime);
}

OperatorPtr make_source_scan(const Plan& plan, RowStream*& first_lane, Runtime& runtime) {
    return std::make_unique<SourceScanOperator>(plan, *plan.as<SourceScan>(), first_lane, runtime);
}

OperatorPtr make_shared_scan(const Plan& plan, Runtime& runtime) {
    return std::make_unique<SharedScanOperator>(plan, runtime);
}

OperatorPtr make_values(const Plan& plan, Runtime& runtime) {
    return std::make_unique<ValuesOperator>(plan, runtime);
}

}  // namespace sortie::engine
