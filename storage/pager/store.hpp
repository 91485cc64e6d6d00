#pragma once

// A database file and its latest commit.
//
// A transaction never overwrites a page that a commit can reach, so there is no log and no recovery. It
// commits by writing its pages, and then a header. commit_slots.hpp says how that survives a power cut.

#include <chrono>
#include <condition_variable>

#include "storage/pager/commit_slots.hpp"
#include "storage/pager/free_space.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Opens a database file and locks it against other processes, and other opens in this one.
std::unique_ptr<File> open_locked(FileSystem& files, const std::string& path, bool read_only);

/// Thread-safe. Outlives its snapshots and transactions.
class Store {
public:
    using CatalogLoader = std::shared_ptr<const NameList> (*)(const Snapshot&);

    /// Writes nothing until a transaction begins. `path` is for messages.
    Store(PageFile& file, std::string_view path, Context& memory, CatalogLoader load_catalog);
    ~Store();

    /// The last commit.
    std::shared_ptr<const Snapshot> snapshot() const;
    BufferPool& pool() { return pool_; }
    /// Until then there is no record of free space.
    bool has_had_writer() const { return has_had_writer_; }

private:
    friend class WriteTransaction;

    void take_write_lock(std::chrono::milliseconds patience, const Interrupt& interrupt);
    void drop_write_lock() noexcept;

    // For the holder of the write lock.
    void prepare_to_write();
    void write_commit(std::shared_ptr<const Snapshot> next, const DirectoryChanges& changes,
                      Durability durability, const Interrupt& interrupt);
    void cut_tail();
    void cut_tail_if_due() noexcept;

    Context& memory_;
    BufferPool pool_;

    mutable std::mutex mutex_;
    std::condition_variable writer_left_;
    bool has_writer_ = false;
    std::shared_ptr<const Snapshot> committed_;

    /// A temporary database has none.
    std::optional<CommitSlots> slots_;
    std::optional<FreeSpace> free_space_;
    std::atomic<bool> has_had_writer_ = false;
    Epoch last_epoch_ = 0;
    /// A rollback may have left the end of the file unused.
    bool cut_is_due_ = false;
};

}  // namespace sortie::engine
