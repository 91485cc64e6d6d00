#include "storage/spill/spill_file.hpp"

#include "storage/io/ring.hpp"
#include "types/failure.hpp"

namespace sortie::engine {

SpillFile::SpillFile(SpillSpace& space)
    : space_(space), file_(space.files_.open(space.settings_.directory, OpenMode::kTemporary)) {}

SpillFile::~SpillFile() {
    // Whoever closes a file last waits while its pages are dropped, about 0.1 s for a gigabyte. That
    // would hold up a result, or a cancel, so a ring is made the last.
    constexpr std::uint64_t kSlowToClose = 16 << 20;
    space_.bytes_ -= end_ - released_;
    if (end_ - released_ < kSlowToClose || space_.method_in_use() == "sync") return;
    try {
        const std::unique_ptr<Ring> ring = space_.files_.open_ring(1);
        if (ring) ring->keep_open(file_->descriptor());
        file_.reset();
    } catch (const std::bad_alloc&) {
        // Then it is closed here.
    }
}

std::uint64_t SpillFile::reserve(std::uint64_t bytes) {
    if ((space_.bytes_ += bytes) > space_.settings_.limit) {
        space_.bytes_ -= bytes;
        fail(sqlstate::kConfigurationLimitExceeded, "temporary file size exceeds \"temp_file_limit\" ({}kB)",
             space_.settings_.limit / 1024);
    }
    return end_.fetch_add(bytes);
}

void SpillFile::release(std::uint64_t offset, std::uint64_t bytes) noexcept {
    if (!file_->punch_hole(offset, bytes)) return;
    released_ += bytes;
    space_.bytes_ -= bytes;
}

}  // namespace sortie::engine
