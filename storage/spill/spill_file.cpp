#include "storage/spill/spill_file.hpp"

#include "types/failure.hpp"

namespace sortie::engine {

SpillFile::SpillFile(SpillSpace& space)
    : space_(space), file_(space.files_.open(space.settings_.directory, OpenMode::kTemporary)) {}

SpillFile::~SpillFile() { space_.bytes_ -= end_ - released_; }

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
