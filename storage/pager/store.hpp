#pragma once

// A database file and its latest commit.
//
// A transaction never overwrites a page that a commit can reach. It commits by syncing its pages,
// writing the first header, and syncing again. A crash before that leaves the old commit whole, and
// one after it the new, so there is no log and no recovery. The header is then copied to the second,
// so that later damage to either cannot silently bring back an older commit.

#include <chrono>
#include <condition_variable>

#include "storage/pager/file_header.hpp"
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
    ~Store() { cut_tail_if_due(); }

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
    File& file() { return pool_.file().file(); }
    void prepare_to_write();
    void make_durable(const Snapshot& next, const Interrupt& interrupt);
    void sync();
    void mend_headers();
    void cut_tail();
    void cut_tail_if_due() noexcept;

    Context& memory_;
    BufferPool pool_;

    mutable std::mutex mutex_;
    std::condition_variable writer_left_;
    bool has_writer_ = false;
    std::shared_ptr<const Snapshot> committed_;

    FileHeader header_;
    std::optional<unsigned> stale_copy_;
    std::optional<FreeSpace> free_space_;
    std::atomic<bool> has_had_writer_ = false;
    Epoch last_epoch_ = 0;
    /// A rollback may have left the end of the file unused.
    bool cut_is_due_ = false;
    /// After a failed sync the kernel may have dropped the pages, and a retry would falsely succeed.
    bool is_in_doubt_ = false;
};

}  // namespace sortie::engine
