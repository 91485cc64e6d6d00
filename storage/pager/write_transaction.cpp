#include "storage/pager/write_transaction.hpp"

#include <algorithm>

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

Segment& WriteTransaction::change_segment(SegmentId id) {
    has_changes_ = true;
    return id == kDirectoryId ? current_.directory : current_.segments[id];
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

void WriteTransaction::save_directory() {
    SegmentWriter(*this, kDirectoryId).write_blob(std::as_bytes(current_.segments.span()));
}

void WriteTransaction::commit(const Interrupt& interrupt) {
    if (!has_changes_) return;
    const bool is_durable = !store_.pool_.file().is_temporary();
    if (is_durable) save_directory();
    std::shared_ptr<const Snapshot> next = freeze();
    if (is_durable) store_.make_durable(*next, interrupt);
    free_space().commit();
    has_changes_ = false;
    const std::lock_guard lock(store_.mutex_);
    store_.committed_.swap(next);
}

}  // namespace sortie::engine
