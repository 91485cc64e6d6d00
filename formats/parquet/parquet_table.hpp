#pragma once

#include "formats/file_format.hpp"

namespace sortie::engine::parquet {

/// Reads the file's footer. Each row group is then a morsel.
std::unique_ptr<FileTable> describe_file(const DescribeRequest& request);

}  // namespace sortie::engine::parquet
