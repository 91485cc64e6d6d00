#include "storage/table/table_row_writer.hpp"

#include "storage/catalog/catalog_store.hpp"
#include "storage/heap/page_layouts.hpp"
#include "storage/table/table_scan.hpp"

namespace sortie::engine {
namespace {

constexpr std::uint64_t kRowsOfLargeLoad = 16 * 1024;
constexpr std::uint64_t kBytesOfLargeLoad = 4 * kMiB;
// Past its first group, a statement seals at most so many rows for each that it has inserted. That works off
// a large heap, such as a table of format 1 has, without a long pause.
constexpr std::uint64_t kSealedPerInserted = 4;

// Updated rows are slow to scan, and rewriting a group is slow beside a small statement. So it is done when
// this part of them has been updated.
constexpr std::uint64_t kEditsOfLargeStatement = 1000;
constexpr std::size_t kRevisedPartAfterLarge = 32;
constexpr std::size_t kRevisedPartAfterSmall = 16;

}  // namespace

TableRowWriter::TableRowWriter(WriteTransaction& transaction, const Table& table, const WantedFields& wanted,
                               SealingMeans means)
    : transaction_(transaction),
      table_(&table),
      wanted_(wanted),
      means_(std::move(means)),
      heap_(transaction, table, table.heap, means_.memory),
      assembler_(table, wanted, means_.memory) {}

RowId TableRowWriter::insert(RowPointer row) { return count_inserted(heap_.insert(row)); }

RowId TableRowWriter::count_inserted(RowId id) {
    ++inserted_;
    if (slot_of(id) == 0 && has_group_to_seal(transaction_.current(), *table_)) seal(false);
    return id;
}

void TableRowWriter::insert_all(const Snapshot& from) {
    const Table& table = *table_;
    SegmentReader heap = from.reader(table.heap);
    SegmentReader overflow = from.reader(table.overflow);
    TableScan scan(from, table, means_.memory, false);
    PageLayouts layouts(table);
    RowAssembler assembler(table, WantedFields::all(), means_.memory);
    for (TableMorsels morsels(from, table, 1, 1); const std::optional<TableMorsel> morsel = morsels.take();) {
        means_.interrupt.check();
        const bool is_page = morsel->kind == TableMorsel::Kind::kHeap;
        const PageRef ref = is_page ? heap.require(static_cast<PageNumber>(morsel->first)) : PageRef();
        if (!is_page || !layouts.is_current(layout_number_of(ref))) {
            scan.seek(*morsel);
            for (ScannedRows scanned; (scanned = scan.next()).size() > 0;) {
                for (const RowPointer row : assembler.rows_of(scanned)) insert(row);
            }
            continue;
        }
        const Pin pin = heap.pool().fetch(ref);
        const HeapPage page = layouts.checked_page(pin, table.heap, ref);
        for (std::size_t slot = 0; slot < page.slots(); ++slot) {
            if (page.is_stub(slot)) {
                means_.interrupt.check();
                count_inserted(heap_.insert_copy(overflow, page.stub(slot)));
            } else if (!page.is_deleted(slot)) {
                insert(page.row(slot));
            }
        }
    }
}

void TableRowWriter::seal(bool takes_the_rest) {
    if (sealed_ > kSealedPerInserted * inserted_ && !means_.is_forced) return;
    leave_group(0);
    heap_.finish();
    if (!table_->sealed) {
        saved_anew_ = give_sealed_storage(transaction_, table_->name);
        table_ = saved_anew_.get();
    }
    while (const std::optional<std::size_t> rows = seal_heap(transaction_, *table_, means_, takes_the_rest)) {
        sealed_ += std::max<std::size_t>(*rows, 1);
        if (sealed_ > kSealedPerInserted * inserted_ && !means_.is_forced) return;
    }
}

GroupEditor* TableRowWriter::editor_of(RowId id) {
    if (editor_ && editor_->covers(id)) return &*editor_;
    if (!table_->sealed || heap_.has_page(page_of(id))) return nullptr;
    leave_group(id);
    return &editor_.emplace(transaction_, *table_, id, means_.memory);
}

/// A statement that goes through the groups in order will not come back to one, so its revisions need never
/// pile up.
void TableRowWriter::leave_group(RowId next) {
    if (!editor_) return;
    const GroupRecord group = editor_->finish();
    editor_.reset();
    edits_in_order_ = edits_in_order_ && next > group.last_id;
    if (!is_due_for_rewriting(group)) return;
    if (edits_in_order_) return rewrite_group(transaction_, *table_, group.first_id, means_);
    due_.insert(group.first_id);
}

bool TableRowWriter::is_due_for_rewriting(const GroupRecord& group) const {
    const std::size_t usual =
        edits_ >= kEditsOfLargeStatement ? kRevisedPartAfterLarge : kRevisedPartAfterSmall;
    return is_mostly_deleted(group) || group.revised > group.rows / (means_.is_forced ? 2 : usual);
}

RowPointer TableRowWriter::read(RowId id) {
    GroupEditor* editor = editor_of(id);
    return editor != nullptr ? editor->read(id, assembler_) : heap_.read(id, wanted_);
}

RowId TableRowWriter::replace(RowId id, RowPointer row, std::span<const std::size_t> assigned) {
    GroupEditor* editor = editor_of(id);
    if (editor == nullptr) return heap_.replace(id, row);
    ++edits_;
    if (table_->layout.size_of(row) <= RevisionWriter::kLongestRow) {
        editor->replace(id, row, assigned);
        return id;
    }
    editor->erase(id);
    ++inserted_;
    return heap_.insert(row);
}

void TableRowWriter::erase(RowId id) {
    GroupEditor* editor = editor_of(id);
    if (editor == nullptr) return heap_.erase(id);
    ++edits_;
    editor->erase(id);
}

void TableRowWriter::finish(std::uint64_t earlier_rows) {
    leave_group(INT64_MAX);
    for (const RowId first_id : std::exchange(due_, {}))
        rewrite_group(transaction_, *table_, first_id, means_);
    heap_.finish();
    transaction_.change_segment(table_->heap).changes += edits_;

    const Snapshot& current = transaction_.current();
    if (count_rows(current, *table_).rows == 0) return empty_rows(transaction_, *table_);
    const bool has_moved_rows = edits_ > 0 && inserted_ > 0;
    inserted_ += earlier_rows;
    const Segment& heap = current.segments[table_->heap];
    const std::uint64_t inserted_bytes = inserted_ * (heap.bytes / std::max<std::uint64_t>(heap.rows, 1));
    if (means_.is_forced || inserted_ >= kRowsOfLargeLoad || inserted_bytes >= kBytesOfLargeLoad)
        return seal(true);
    if (has_moved_rows && has_group_to_seal(current, *table_)) seal(false);
}

}  // namespace sortie::engine
