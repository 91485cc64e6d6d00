#pragma once

#include "formats/file_format.hpp"

namespace sortie::engine::parquet {

/// Holds the pieces of one row group, and then has the workers encode a column each.
std::unique_ptr<FileWriter> make_writer(const WriteRequest& request);

}  // namespace sortie::engine::parquet
