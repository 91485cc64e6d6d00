#include "storage/table/backup.hpp"

#include "storage/catalog/catalog_store.hpp"
#include "storage/pager/segment_writer.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

void copy_segment(SegmentReader from, SegmentWriter to, const Interrupt& interrupt) {
    const Segment& source = from.segment();
    to.segment().kind = source.kind;
    const auto next_from = [&](PageNumber page) { return source.is_sparse() ? from.next_used(page) : page; };
    for (PageNumber page = 0; (page = next_from(page)) < source.pages; ++page) {
        interrupt.check();
        to.skip_to(page);
        const Pin copy = to.allocate().pin;
        const PageRef original = from.locate(page);
        if (original.place == 0) continue;
        std::memcpy(copy.body(), from.fetch(page).body(), kPageBodyBytes);
        to.set_note(page, original.note);
    }
    to.skip_to(source.pages);
    for (PageNumber page = 0; !source.is_sparse() && page < source.pages; ++page) {
        if (!from.has(page)) to.release(page);
    }
    Segment& target = to.segment();
    target.anchor = source.anchor;
    target.rows = source.rows;
    target.bytes = source.bytes;
    target.changes = source.changes;
}

}  // namespace

void write_backup(const Snapshot& snapshot, FileSystem& files, const std::string& path, Budget& budget,
                  const Interrupt& interrupt) {
    // The copy is a small database of its own, whose limit is a loan from ours.
    Reservation loan(budget);
    loan.grow(std::max(2 * kMiB, budget.limit() / 32));
    Budget own_budget(loan.bytes());
    BlockCache blocks(own_budget, 0);
    Context memory(blocks);

    PageFile file(files.open(path, OpenMode::kReplace));
    Store copy(file, path, memory, load_catalog);
    WriteTransaction transaction(copy, {}, interrupt);
    for (std::size_t i = 0; i < snapshot.segments.size(); ++i) transaction.create_segment(SegmentKind::kHeap);
    for (SegmentId id = 0; id < snapshot.segments.size(); ++id)
        copy_segment(snapshot.reader(id), {transaction, id}, interrupt);
    try {
        transaction.commit(interrupt);
    } catch (const Error& error) {
        // The copy is thrown away, so no commit is left in doubt.
        if (error.sqlstate() != sqlstate::kTransactionResolutionUnknown) throw;
        fail(sqlstate::kIoError, "could not write the header of \"{}\"", path);
    }
    file.file().publish();
}

}  // namespace sortie::engine
