#include "storage/pager/commit_slots.hpp"

#include "types/failure.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine {
namespace {

// Each commit adds up their checksums, and opening reads them. More than this take a sync of their own.
constexpr std::size_t kMostUnsyncedPages = 256;
// Bounds what a power cut can lose: 32 MB of writes, or some thousand small commits.
constexpr std::size_t kMostPagesBetweenSyncs = 4096;

struct UnsyncedPages {
    std::size_t count = 0;
    std::uint64_t sum = 0;
};

/// A place and an epoch can recur after a fallback, so only the contents tell a page from a lost commit's.
UnsyncedPages sum_pages_since(Epoch synced, const Snapshot& snapshot) {
    UnsyncedPages pages;
    const auto add = [&](PageRef page) {
        pages.sum += load<PageStamp>(snapshot.pool->fetch(page).data()).checksum;
        ++pages.count;
    };
    snapshot.for_each_page(add, synced);
    return pages;
}

bool is_whole(const FileHeader& header, PageFile& file, Context& memory) {
    BufferPool pool(file,
                    memory.budget());  // the real one must not keep the pages of a commit that never was
    Snapshot snapshot(pool, memory);
    try {
        snapshot.read_directory(header);
        return sum_pages_since(header.synced_epoch, snapshot).sum == header.unsynced_sum;
    } catch (const Error& error) {
        if (error.sqlstate() != sqlstate::kDataCorrupted) throw;
        return false;
    }
}

}  // namespace

CommitSlots::CommitSlots(PageFile& file, std::string_view path, Context& memory) : file_(file.file()) {
    const FoundHeader found =
        read_header(file_, path, [&](const FileHeader& header) { return is_whole(header, file, memory); });
    header_ = found.header;
    spare_ = 1 - found.slot;
    is_spare_stale_ = found.is_other_stale;
    synced_file_pages_ = header_.file_pages;
}

void CommitSlots::sync() {
    is_in_doubt_ = true;
    file_.sync();
    is_in_doubt_ = false;
}

void CommitSlots::prepare(const std::shared_ptr<const Snapshot>& committed) {
    if (is_in_doubt_) {
        fail(sqlstate::kIoError,
             "the database takes no more writes, because one could not be made durable; close and reopen it");
    }
    if (synced_) return;
    sync();  // whoever wrote the last commit may have been killed before that
    if (is_spare_stale_) {
        // It may reach places that are about to be reused.
        write_header(file_, header_, spare_);
        sync();
        spare_ = 1 - spare_;
    }
    synced_ = committed;
}

void CommitSlots::commit(FileHeader header, std::shared_ptr<const Snapshot> next, std::size_t new_pages,
                         Durability durability) {
    // An older version refuses the file from this header on, so that one must not be a false start.
    const bool syncs_first = new_pages > kMostUnsyncedPages || header_.version != kFormatVersion;
    if (!syncs_first) {
        const UnsyncedPages unsynced = sum_pages_since(synced_->epoch, *next);
        header.synced_epoch = synced_->epoch;
        header.unsynced_sum = unsynced.sum;
        if (unsynced.count > kMostUnsyncedPages || pages_since_sync_ + new_pages > kMostPagesBetweenSyncs)
            durability = Durability::kAtOnce;
    } else {
        sync();
        header = header.confirmed();
        durability = Durability::kAtOnce;
    }

    try {
        is_in_doubt_ = true;
        write_header(file_, header, spare_);
        is_in_doubt_ = false;
        if (durability == Durability::kAtOnce) sync();
    } catch (const std::exception& error) {
        fail(sqlstate::kTransactionResolutionUnknown,
             "the outcome of the commit is unknown until the database is reopened: {}", error.what());
    }
    header_ = header;
    pages_since_sync_ += new_pages;
    if (durability == Durability::kLater) return;
    synced_ = std::move(next);
    change_roles();
}

void CommitSlots::change_roles() noexcept {
    header_ = header_.confirmed();
    synced_file_pages_ = header_.file_pages;
    pages_since_sync_ = 0;
    spare_ = 1 - spare_;
    try {
        write_header(file_, header_, spare_);
    } catch (const std::exception&) {
        // The commit stands without it.
    }
}

void CommitSlots::close() noexcept {
    if (header_.is_confirmed() || is_in_doubt_) return;
    try {
        sync();
        change_roles();
    } catch (const std::exception&) {
        // Nobody is left to tell.
    }
}

}  // namespace sortie::engine
