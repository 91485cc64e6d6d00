// The file's two header slots, and the order of writes and syncs that makes a commit atomic.
//
// One slot always holds a commit that is known to be on disk, and nothing which that commit reaches is
// reused. New headers go to the other, the *spare*. A power cut may leave any part of what was written since
// the last sync, so a new header carries the sum of the checksums of its unsynced pages. If opening the file
// finds another sum, it falls back to the synced commit. That is why one sync is enough, or none.
//
// After a sync the slots change roles, and the new spare gets the same header, *confirmed*. From then on a
// bad page is reported as damage, and cannot silently bring back an older commit.
#pragma once

#include "storage/pager/file_header.hpp"
#include "storage/pager/snapshot.hpp"

namespace sortie::engine {

enum class Durability : std::uint8_t {
    kAtOnce,
    kLater,  // survives the process at once, and a power cut after the next sync
};

/// For the one writer.
class CommitSlots {
public:
    /// Finds the last whole commit. Writes nothing.
    CommitSlots(PageFile& file, std::string_view path, Context& memory);

    /// Of the last commit.
    const FileHeader& header() const { return header_; }
    /// What either slot says.
    Place least_file_pages() const { return std::max(header_.file_pages, synced_file_pages_); }
    /// After a failed sync the kernel may have dropped the pages, and a retry would falsely succeed.
    bool is_in_doubt() const { return is_in_doubt_; }

    /// Before a transaction writes any page. Throws if it is in doubt.
    void prepare(const std::shared_ptr<const Snapshot>& committed);
    /// The header leads to `next`, all of whose pages have been written: `new_pages` of them for this commit.
    void commit(FileHeader header, std::shared_ptr<const Snapshot> next, std::size_t new_pages,
                Durability durability);
    /// Syncs the commits that wait for it. A failure loses no more than a power cut would.
    void close() noexcept;

private:
    void sync();
    void change_roles() noexcept;

    File& file_;
    FileHeader header_;
    unsigned spare_ = 0;
    bool is_spare_stale_ = false;
    bool is_in_doubt_ = false;

    /// Keeps its pages from being reused. Null until prepare().
    std::shared_ptr<const Snapshot> synced_;
    Place synced_file_pages_ = 0;
    std::size_t pages_since_sync_ = 0;
};

}  // namespace sortie::engine
