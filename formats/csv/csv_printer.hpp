#pragma once

#include "formats/file_format.hpp"

namespace sortie::engine {

/// Writes CSV or PostgreSQL's text format.
std::unique_ptr<FileWriter> make_csv_writer(const WriteRequest& request);

}  // namespace sortie::engine
