#include "storage/pager/store.hpp"

#include <thread>

#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr std::chrono::milliseconds kLockPoll{10};
// A killed process holds its lock until the kernel has finished with it.
constexpr std::chrono::milliseconds kFileLockPatience{1000};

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
    if (!file.is_temporary()) slots_.emplace(file, path, memory);
    try {
        auto first = std::make_shared<Snapshot>(pool_, memory_);
        if (slots_) first->read_directory(slots_->header());
        first->names = load_catalog(*first);
        last_epoch_ = first->epoch;
        committed_ = std::move(first);
    } catch (const Error& error) {
        if (error.sqlstate() != sqlstate::kDataCorrupted) throw;
        fail(sqlstate::kDataCorrupted, "\"{}\" is damaged, and cannot be opened ({})", path, error.what());
    }
}

Store::~Store() {
    if (slots_) slots_->close();
    cut_tail_if_due();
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
    if (!free_space_)
        free_space_.emplace(committed_, slots_ ? slots_->header().file_pages : kFirstPlace, memory_);
    has_had_writer_ = true;
    if (slots_) slots_->prepare(committed_);
    free_space_->collect();
}

void Store::write_commit(std::shared_ptr<const Snapshot> next, const DirectoryChanges& changes,
                         Durability durability, const Interrupt& interrupt) {
    std::size_t pages = 0;
    free_space_->for_each_new_run([&](Place first, Place count) {
        interrupt.check();
        pool_.flush(first, count);
        pages += count;
    });
    const FileHeader header{.epoch = next->epoch,
                            .file_pages = free_space_->end(),
                            .directory = next->directory,
                            .changes = changes};
    slots_->commit(header, std::move(next), pages, durability);
}

void Store::cut_tail() {
    if (!slots_ || slots_->is_in_doubt()) return;
    File& file = pool_.file().file();
    const std::uint64_t needed = std::max(free_space_->end(), slots_->least_file_pages()) * kPageBytes;
    if (file.size() > needed) file.resize(needed);
}

void Store::cut_tail_if_due() noexcept {
    try {
        if (std::exchange(cut_is_due_, false)) cut_tail();
    } catch (const std::exception&) {
        // The space is still free within the file.
    }
}

}  // namespace sortie::engine
