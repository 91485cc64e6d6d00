#pragma once

#include "storage/pager/store.hpp"

namespace sortie::engine {

/// Stands for the directory, which is a segment but is not listed in itself.
inline constexpr SegmentId kDirectoryId = Descriptor::kUnchecked - 1;

/// The one writer's changes since the last commit, which may be far larger than memory. Rolls back
/// when destroyed without a commit; by then no pin and no snapshot taken from it may be in use.
/// After any failure, it may only be destroyed, or rolled back to a savepoint.
class WriteTransaction {
public:
    /// Waits up to `patience` for another writer to finish, then throws 55P03.
    WriteTransaction(Store& store, std::chrono::milliseconds patience, const Interrupt& interrupt);
    WriteTransaction(const WriteTransaction&) = delete;
    ~WriteTransaction();

    /// What the commit before this transaction left.
    const std::shared_ptr<const Snapshot>& base() const { return base_; }
    /// Changes under the reader's feet, so it is only for reading between writes.
    const Snapshot& current() const { return current_; }
    /// The state now, safe from later writes. No SegmentWriter may be open.
    std::shared_ptr<const Snapshot> freeze();
    /// Lets pages that only finished statements could see be changed in place, or reused.
    void start_statement() { free_space().collect(); }

    struct Savepoint {
        std::shared_ptr<const Snapshot> state;
        std::size_t mark;
    };
    Savepoint save() { return {freeze(), free_space().mark()}; }
    /// Savepoints and snapshots that were taken after it must not be used again.
    void roll_back_to(const Savepoint& savepoint) noexcept;

    /// Ends the life of every SegmentReader of current().
    SegmentId create_segment(SegmentKind kind);
    void drop_segment(SegmentId id);
    Segment& change_segment(SegmentId id) {
        has_changes_ = true;
        return id == kDirectoryId ? current_.directory : current_.segments[id];
    }
    void set_names(std::shared_ptr<const NameList> names);

    /// Sends pages that will not change again on their way to the disk, so that the commit has less to wait
    /// for.
    void write_early(SegmentId id, PageNumber first, PageNumber count);

    /// Moves pages from the end of the file into free places nearer its start.
    void move_pages_down(const Interrupt& interrupt);
    /// Makes commit() write a header, even if nothing has changed.
    void touch() { has_changes_ = true; }
    /// Gives the free end of the file back to the file system.
    void cut_tail() { store_.cut_tail(); }

    void commit(const Interrupt& interrupt, Durability durability = Durability::kAtOnce);

    /// For a cancel: the rollback leaves shrinking the file, which can be slow, to the next writer or the
    /// close.
    void hurry() { is_hurried_ = true; }

    FreeSpace& free_space() const { return *store_.free_space_; }

private:
    /// Returns what it has left for the header to say.
    DirectoryChanges save_directory();

    Store& store_;
    std::shared_ptr<const Snapshot> base_;
    Snapshot current_;
    bool has_changes_ = false;
    bool is_hurried_ = false;
};

}  // namespace sortie::engine
