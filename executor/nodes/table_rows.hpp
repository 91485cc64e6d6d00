#pragma once

#include "executor/pipeline/site.hpp"
#include "memory/prefetch.hpp"
#include "storage/buffer/page.hpp"
#include "storage/heap/heap_scan.hpp"
#include "storage/pager/snapshot.hpp"

namespace sortie::engine {

/// How many workers may read a table. All that is known of its longest row is that the overflow pages hold
/// it. A pipeline that streams cannot start again alone, so it assumes the worst.
inline std::size_t workers_for_table(const Site& site, const Snapshot& snapshot, double bytes) {
    constexpr std::size_t kCopiesOfARow = 4;
    const Scan& scan = *site.plan.as<Scan>();
    const std::size_t longest = std::size_t{snapshot.segments[scan.table->overflow].pages} * kPageBytes;
    const auto is_text = [&](std::size_t field) {
        return scan.table->layout.fields()[field].type.form() == Form::kBytes;
    };
    if (longest == 0 || !site.pipeline.is_streamed || std::ranges::none_of(scan.fields, is_text))
        return site.workers_for(bytes);
    return std::clamp<std::size_t>(site.workspace.context.budget().fair_workspace() / kCopiesOfARow / longest,
                                   1, site.workers_for(bytes));
}

/// Presents the rows of a table or index scan as they lie in their pages or groups.
class TableRows {
public:
    explicit TableRows(const Site& site)
        : scan_(*site.plan.as<Scan>()), batch_(site.output_types(), site.workspace.context) {
        if (scan_.table->pages * kPageBytes <= kCachedBytes) return;
        for (const std::size_t index : scan_.fields) {
            const Field& field = scan_.table->layout.fields()[index];
            bytes_read_ = std::max<std::size_t>(bytes_read_, field.offset + field.width);
        }
    }

    /// They must stay valid until they have all been taken.
    void assign(ScannedRows scanned) {
        unread_ = scanned;
        if (bytes_read_ == 0 || scanned.are_cached) return;
        for (const RowPointer row : scanned.rows) prefetch(row, bytes_read_);
    }

    /// Null if there are none left.
    Batch* take() {
        const std::size_t count = std::min(unread_.size(), rows_per_batch(batch_.column_count()));
        if (count == 0) return nullptr;
        const ScannedRows taken = unread_.part(0, count);
        unread_ = unread_.part(count, unread_.size());
        const RowLayout& layout = scan_.table->layout;
        if (!scan_.with_row_id && taken.columns == nullptr) {
            batch_.set_rows(taken.rows, layout, scan_.fields);
            return &batch_;
        }

        batch_.set_size(count);
        for (std::size_t i = 0; i < scan_.fields.size(); ++i) {
            if (taken.columns != nullptr) batch_.refer(i, *taken.columns, scan_.fields[i], taken.positions);
            if (taken.columns == nullptr) batch_.refer(i, layout.fields()[scan_.fields[i]], taken.rows);
        }
        if (!scan_.with_row_id) return &batch_;
        Vector& ids = batch_.fill(scan_.fields.size());
        ids.reset(count);
        std::ranges::copy(taken.ids, ids.data<std::int64_t>());
        return &batch_;
    }

private:
    const Scan& scan_;
    ScannedRows unread_;
    Batch batch_;
    /// How far into each row the wanted columns reach; 0 if the table is small enough to be in cache.
    std::size_t bytes_read_ = 0;
};

}  // namespace sortie::engine
