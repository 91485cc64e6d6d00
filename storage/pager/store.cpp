#include "storage/pager/store.hpp"

#include <thread>

#include "storage/pager/blob_reader.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr std::chrono::milliseconds kLockPoll{10};
// A killed process holds its lock until the kernel has finished with it.
constexpr std::chrono::milliseconds kFileLockPatience{1000};

std::shared_ptr<const Snapshot> load_snapshot(BufferPool& pool, Context& memory, const FileHeader& header,
                                              Store::CatalogLoader load_catalog) {
    auto first = std::make_shared<Snapshot>(pool, memory);
    first->epoch = header.epoch;
    first->directory = header.directory;
    BlobReader directory({pool, first->directory});
    first->segments.resize(directory.remaining() / sizeof(Segment));
    directory.read(std::as_writable_bytes(first->segments.span()));
    for (const Segment& segment : first->segments) {
        if (!is_well_formed(segment)) fail_damaged("its directory is malformed");
    }
    first->names = load_catalog(*first);
    return first;
}

}  // namespace

std::unique_ptr<File> open_locked(FileSystem& files, const std::string& path, bool read_only) {
    std::unique_ptr<File> file = files.open(path, read_only ? OpenMode::kRead : OpenMode::kUpdate);
    for (auto waited = kLockPoll * 0; !file->try_lock(!read_only); waited += kLockPoll) {
        if (waited >= kFileLockPatience) {
            throw Error(sqlstate::kObjectInUse,
                        fmt::format("database \"{}\" is in use by another process or Database object", path),
                        {}, "Several may have it open only if all are read-only.");
        }
        std::this_thread::sleep_for(kLockPoll);
    }
    return file;
}

Store::Store(PageFile& file, std::string_view path, Context& memory, CatalogLoader load_catalog)
    : memory_(memory), pool_(file, memory.budget()) {
    if (!file.is_temporary()) {
        const FoundHeader found = read_header(file.file(), path);
        header_ = found.header;
        stale_copy_ = found.stale_copy;
    }
    last_epoch_ = header_.epoch;
    try {
        committed_ = load_snapshot(pool_, memory_, header_, load_catalog);
    } catch (const Error& error) {
        if (error.sqlstate() != sqlstate::kDataCorrupted) throw;
        fail(sqlstate::kDataCorrupted, "\"{}\" is damaged, and cannot be opened ({})", path, error.what());
    }
}

std::shared_ptr<const Snapshot> Store::snapshot() const {
    const std::lock_guard lock(mutex_);
    return committed_;
}

void Store::take_write_lock(std::chrono::milliseconds patience, const Interrupt& interrupt) {
    std::unique_lock lock(mutex_);
    for (std::optional<Interrupt::Clock::time_point> deadline; has_writer_;) {
        const auto now = Interrupt::Clock::now();
        if (!deadline) deadline = now + patience;
        if (now >= *deadline) {
            throw Error(sqlstate::kLockNotAvailable, "the database is busy: another connection is writing",
                        {}, "Try again, or raise busy_timeout.");
        }
        writer_left_.wait_for(lock, kLockPoll);
        interrupt.check();
    }
    has_writer_ = true;
}

void Store::drop_write_lock() noexcept {
    const std::lock_guard lock(mutex_);
    has_writer_ = false;
    writer_left_.notify_one();
}

void Store::prepare_to_write() {
    if (is_in_doubt_) {
        fail(sqlstate::kIoError,
             "the database takes no more writes, because one could not be made durable; close and reopen it");
    }
    if (!free_space_) free_space_.emplace(committed_, header_.file_pages, memory_);
    has_had_writer_ = true;
    // Before any place is reused: the stale copy may still reach it.
    mend_headers();
    free_space_->collect();
}

void Store::mend_headers() {
    if (!stale_copy_) return;
    // The sound copy may never have been synced, so it is first in line; then neither is at risk.
    sync();
    for (const unsigned copy : {*stale_copy_, 1 - *stale_copy_}) {
        write_header(file(), header_, copy);
        sync();
    }
    stale_copy_.reset();
}

void Store::sync() {
    is_in_doubt_ = true;
    file().sync();
    is_in_doubt_ = false;
}

void Store::make_durable(const Snapshot& next, const Interrupt& interrupt) {
    free_space_->for_each_new_run([&](Place first, Place count) {
        interrupt.check();
        pool_.flush(first, count);
    });
    const FileHeader header{
        .epoch = next.epoch, .file_pages = free_space_->end(), .directory = next.directory};
    sync();
    try {
        is_in_doubt_ = true;
        write_header(file(), header, 0);
        sync();
    } catch (const std::exception& error) {
        fail(sqlstate::kTransactionResolutionUnknown,
             "the outcome of the commit is unknown until the database is reopened: {}", error.what());
    }
    header_ = header;
    try {
        write_header(file(), header, 1);
    } catch (const std::exception&) {
        stale_copy_ = 1;  // the commit stands, and the next writer tries again
    }
}

void Store::cut_tail() {
    if (pool_.file().is_temporary() || is_in_doubt_) return;
    const std::uint64_t needed = std::max(free_space_->end(), header_.file_pages) * kPageBytes;
    if (file().size() > needed) file().resize(needed);
}

void Store::cut_tail_if_due() noexcept {
    try {
        if (std::exchange(cut_is_due_, false)) cut_tail();
    } catch (const std::exception&) {
        // The space is still free within the file.
    }
}

}  // namespace sortie::engine
