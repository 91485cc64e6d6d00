#pragma once

#include "formats/files/file_set.hpp"

namespace sortie::engine {

/// One pass over the files, in their order. It has about as many of them open as it has streams.
std::unique_ptr<RowStream> scan_files(const FileSet& files, std::span<const std::size_t> wanted,
                                      Context& context);

}  // namespace sortie::engine
