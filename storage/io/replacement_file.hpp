#pragma once

// How COPY TO and VACUUM INTO write a file: to a hidden draft beside it, so that a failure leaves any
// old file as it was.
//
// Renaming the draft replaces the old file in one step, but makes it another file. So where the draft
// cannot be given the old owner, or the old file has other names, it is copied over the old content.

#include "storage/io/system_file.hpp"

namespace sortie::engine {

/// `path` is missing or a regular file, which a symbolic link may lead to.
std::unique_ptr<File> open_replacement(const std::string& path);

/// A name for a hidden file.
std::string unused_name_in(const std::string& directory);

inline constexpr mode_t kSharedMode = 0666;  // the umask narrows it
inline constexpr mode_t kPrivateMode = 0600;

}  // namespace sortie::engine
