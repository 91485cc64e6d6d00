#include "storage/pager/write_transaction.hpp"

#include <algorithm>

#include "storage/pager/blob_reader.hpp"
#include "storage/pager/segment_writer.hpp"

namespace sortie::engine {

WriteTransaction::WriteTransaction(Store& store, std::chrono::milliseconds patience,
                                   const Interrupt& interrupt)
    : store_(store), current_(store.pool_, store.memory_) {
    store_.take_write_lock(patience, interrupt);
    try {
        store_.prepare_to_write();
        base_ = store_.committed_;
        current_.copy_from(*base_);
        current_.epoch = ++store_.last_epoch_;
    } catch (...) {
        store_.drop_write_lock();
        throw;
    }
}

WriteTransaction::~WriteTransaction() {
    if (has_changes_) {
        free_space().roll_back(base_->epoch);
        store_.cut_is_due_ = true;
    }
    free_space().forget_marks();
    if (!is_hurried_) store_.cut_tail_if_due();  // a load that filled the disk must not leave it full
    base_.reset();
    store_.drop_write_lock();
}

std::shared_ptr<const Snapshot> WriteTransaction::freeze() {
    if (!has_changes_) return base_;
    auto frozen = std::make_shared<Snapshot>(store_.pool_, store_.memory_);
    frozen->copy_from(current_);
    free_space().hold_for(frozen);
    current_.epoch = ++store_.last_epoch_;
    return frozen;
}

void WriteTransaction::roll_back_to(const Savepoint& savepoint) noexcept {
    free_space().roll_back_to(savepoint.mark, savepoint.state->epoch);
    current_.copy_from(*savepoint.state);  // the list of segments never shrinks, so this allocates nothing
    current_.epoch = ++store_.last_epoch_;
    store_.cut_is_due_ = true;
}

SegmentId WriteTransaction::create_segment(SegmentKind kind) {
    Array<Segment>& segments = current_.segments;
    const auto id = static_cast<SegmentId>(std::ranges::find(segments, SegmentKind::kUnused, &Segment::kind) -
                                           segments.begin());
    if (id == segments.size()) segments.push_back({});
    change_segment(id).kind = kind;
    return id;
}

void WriteTransaction::drop_segment(SegmentId id) {
    SegmentWriter(*this, id).clear();
    change_segment(id) = {};
}

void WriteTransaction::set_names(std::shared_ptr<const NameList> names) {
    has_changes_ = true;
    current_.names = std::move(names);
}

void WriteTransaction::move_pages_down(const Interrupt& interrupt) {
    const Place boundary = free_space().used_pages();
    SegmentWriter(*this, kDirectoryId).move_below(boundary, interrupt);
    for (SegmentId id = 0; id < current_.segments.size(); ++id)
        SegmentWriter(*this, id).move_below(boundary, interrupt);
}

void WriteTransaction::write_early(SegmentId id, PageNumber first, PageNumber count) {
    PageFile& file = store_.pool_.file();
    if (file.is_temporary()) return;
    SegmentReader pages = current_.reader(id);
    for (PageNumber next = first; next < first + count;) {
        const Place start = pages.require(next++).place;
        Place length = 1;
        for (; next < first + count && pages.require(next).place == start + length; ++next) ++length;
        store_.pool_.flush(start, length);
        file.file().start_sync(start * kPageBytes, length * kPageBytes);
    }
}

DirectoryChanges WriteTransaction::save_directory() {
    const std::span<const Segment> segments = current_.segments.span();
    DirectoryChanges changes;
    bool are_few = current_.directory.bytes == segments.size_bytes();
    {
        BlobReader stored({store_.pool_, current_.directory});
        for (SegmentId id = 0; are_few && id < segments.size(); ++id) {
            Segment record;
            stored.read(std::as_writable_bytes(std::span(&record, 1)));
            if (std::memcmp(&record, &segments[id], sizeof record) == 0) continue;
            are_few = changes.count < DirectoryChanges::kMost;
            if (!are_few) break;
            changes.ids[changes.count] = id;
            changes.records[changes.count++] = segments[id];
        }
    }
    if (are_few) return changes;
    SegmentWriter(*this, kDirectoryId).write_blob(std::as_bytes(segments));
    return {};
}

void WriteTransaction::commit(const Interrupt& interrupt, Durability durability) {
    if (!has_changes_) return;
    const bool is_durable = !store_.pool_.file().is_temporary();
    const DirectoryChanges changes = is_durable ? save_directory() : DirectoryChanges();
    std::shared_ptr<const Snapshot> next = freeze();
    if (is_durable) store_.write_commit(next, changes, durability, interrupt);
    free_space().commit();
    has_changes_ = false;
    const std::lock_guard lock(store_.mutex_);
    store_.committed_.swap(next);
}

}  // namespace sortie::engine
