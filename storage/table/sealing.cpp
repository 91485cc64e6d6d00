#include "storage/table/sealing.hpp"

#include "storage/columns/group_reader.hpp"
#include "storage/heap/page_layouts.hpp"
#include "storage/table/group_patch.hpp"
#include "storage/table/revisions.hpp"
#include "storage/table/row_assembler.hpp"

namespace sortie::engine {
namespace {

// A full group, and no more than is sealed in about ten milliseconds.
constexpr std::size_t kGroupRows = kMostVectors * kBatchRows;
constexpr std::size_t kGroupRowBytes = 8 * kMiB;
constexpr std::size_t kFewestSealedBytes = 64 * kKiB;  // a group of fewer might take more pages than they do
constexpr std::size_t kMostPagesLookedAt = 4096;

struct RowAmount {
    std::size_t rows = 0;
    std::size_t bytes = 0;

    bool fills(double part_of_group) const {
        return static_cast<double>(rows) > part_of_group * kGroupRows ||
               static_cast<double>(bytes) > part_of_group * kGroupRowBytes;
    }
};

/// Nothing if the page has a row that cannot be sealed.
std::optional<RowAmount> rows_on(HeapPage page) {
    RowAmount amount{page.slots(), page.used_bytes()};
    for (std::size_t slot = 0; !page.is_plain() && slot < page.slots(); ++slot) {
        amount.rows -= page.is_deleted(slot);
        if (!page.is_stub(slot)) continue;
        if (page.stub(slot).bytes > kLongestSealedRow) return {};
        amount.bytes += page.stub(slot).bytes;
    }
    return amount;
}

/// Heap pages with nothing between them that stays.
struct PageRun {
    PageNumber first = 0;
    PageNumber end = 0;
    RowAmount amount = {};
    /// It ends only because the heap does.
    bool can_grow = true;
};

PageRun find_run(SegmentReader heap, PageNumber first, PageNumber end, const Table& table) {
    PageRun run{first, first};
    PageLayouts layouts(table);
    for (std::size_t looked = 0; run.can_grow && (run.end = std::min(heap.next_used(run.end), end)) < end;) {
        const Pin pin = heap.fetch(run.end);
        const std::optional<RowAmount> own =
            rows_on(layouts.checked_page(pin, table.heap, heap.locate(run.end)));
        if (!own && run.amount.rows == 0) return {run.end + 1, run.end + 1, {}, false};
        const RowAmount with =
            own ? RowAmount{run.amount.rows + own->rows, run.amount.bytes + own->bytes} : RowAmount{};
        run.can_grow = own && (run.amount.rows == 0 || !with.fills(1)) && ++looked < kMostPagesLookedAt;
        if (!run.can_grow) break;
        run.amount = with;
        ++run.end;
    }
    return run;
}

/// Passes a group's current rows to the builder, those that were updated among the others.
void copy_current_rows(const Snapshot& snapshot, const Table& table, const GroupRecord& group,
                       GroupBuilder& builder, const SealingMeans& means) {
    RevisionReader revisions(snapshot, table, means.memory);
    revisions.seek(group.first_id, group.last_id);
    ScannedRows revised = revisions.next();
    std::size_t position = 0;
    const auto add_revised_below = [&](RowId id) {
        while (!revised.ids.empty() && revised.ids[position] < id) {
            builder.add(revised.ids[position], revised.rows[position]);
            if (++position < revised.ids.size()) continue;
            revised = revisions.next();
            position = 0;
        }
    };

    GroupReader reader(snapshot, table, means.memory);
    RowAssembler assembler(table, WantedFields::all(), means.memory);
    reader.open(group);
    for (std::size_t vector = 0; vector < group.vectors; ++vector) {
        means.interrupt.check();
        reader.turn_to(vector);
        reader.free_texts();
        std::array<RowIndex, kBatchRows> buffer;
        const Selection unmarked = reader.unmarked_rows(buffer.data());
        std::array<RowId, kBatchRows> ids;
        reader.read_ids(unmarked, ids.data());
        const std::span<const RowPointer> rows = assembler.assemble(reader, unmarked);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            add_revised_below(ids[i]);
            builder.add(ids[i], rows[i]);
        }
    }
    add_revised_below(group.last_id + 1);
}

}  // namespace

bool has_group_to_seal(const Snapshot& snapshot, const Table& table) {
    const Segment& heap = snapshot.segments[table.heap];
    const PageNumber passed = table.sealed ? snapshot.segments[table.sealed->columns].anchor : 0;
    if (heap.pages <= passed + 1 || heap.pages_in_use() < 2) return false;
    // The last page has only just been begun.
    const double share =
        std::min(static_cast<double>(heap.pages - passed - 1) / (heap.pages_in_use() - 1), 1.0);
    return RowAmount{heap.rows, heap.bytes}.fills(1 / share);
}

std::optional<std::size_t> seal_heap(WriteTransaction& transaction, const Table& table,
                                     const SealingMeans& means, bool takes_the_rest) {
    const Snapshot& current = transaction.current();
    PageNumber& passed = transaction.change_segment(table.sealed->columns).anchor;
    const PageNumber pages = current.segments[table.heap].pages;
    if (passed + !takes_the_rest >= pages) return {};
    const PageRun run = find_run(current.reader(table.heap), passed, pages - !takes_the_rest, table);
    const bool is_too_small = run.amount.bytes < kFewestSealedBytes && !means.is_forced;
    if (run.can_grow && (is_too_small || !(takes_the_rest || run.amount.fills(0.5)))) return {};
    passed = run.end;
    if (is_too_small) return 0;

    GroupBuilder builder(transaction, table, means, run.amount.rows, run.amount.bytes);
    HeapWriter heap(transaction, table, table.heap, means.memory);
    for (PageNumber page = run.first; (page = current.reader(table.heap).next_used(page)) < run.end; ++page) {
        means.interrupt.check();
        heap.take_page(page, [&](RowId id, RowPointer row) { builder.add(id, row); });
    }
    builder.finish();
    return run.amount.rows;
}

void rewrite_group(WriteTransaction& transaction, const Table& table, RowId first_id,
                   const SealingMeans& means) {
    GroupListWriter list(transaction, table.sealed->groups);
    const std::size_t position = list.list().require(first_id);
    const GroupRecord old = list.list()[position];
    list.erase(position);
    std::optional<GroupRecord> patched =
        is_mostly_deleted(old) ? std::nullopt : patch_group(transaction, table, old, means);
    const bool keeps_marks = patched && patched->deleted > 0;
    if (patched) {
        if (!keeps_marks) patched->marks_page = kNoPage;
        list.insert(*patched);
    } else if (const std::size_t rows = old.rows - old.deleted; rows > 0) {
        // Rows may have grown, and a guess that is too low would leave a small group over.
        const std::size_t bytes = old.row_bytes * rows / old.rows;
        const Segment& revised = transaction.current().segments[table.sealed->revisions];
        GroupBuilder builder(
            transaction, table, means, rows,
            std::max(bytes + bytes / 8, revised.bytes / (revised.rows + 1) * old.revised * 9 / 8));
        copy_current_rows(transaction.current(), table, old, builder, means);
        builder.finish();
    }

    RevisionWriter revisions(transaction, table, means.memory);
    revisions.erase_from(old.first_id, old.revised);
    revisions.finish();
    SegmentWriter pages(transaction, table.sealed->columns);
    for (PageNumber page = 0; page < old.pages(); ++page) pages.release(old.first_page + page);
    if (!keeps_marks) pages.release(old.marks_page);
}

}  // namespace sortie::engine
