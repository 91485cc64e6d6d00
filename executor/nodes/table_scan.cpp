// Reads a table, in the order of its heap or of an index.

#include "executor/nodes/operators.hpp"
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
        if (bytes_read_ > 0 && !scanned.are_cached) {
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
          scan_(*cursor_, runtime.context, plan.as<Scan>()->with_row_id, !plan.as<Scan>()->fields.empty()),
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

}  // namespace

OperatorPtr make_heap_scan(const Plan& plan, std::shared_ptr<HeapCursor> cursor, Runtime& runtime) {
    return std::make_unique<HeapScanOperator>(plan, std::move(cursor), runtime);
}

OperatorPtr make_index_scan(const Plan& plan, std::shared_ptr<IndexScan> scan, std::size_t lanes,
                            Runtime& runtime) {
    return std::make_unique<IndexScanOperator>(plan, std::move(scan), lanes, runtime);
}

}  // namespace sortie::engine
