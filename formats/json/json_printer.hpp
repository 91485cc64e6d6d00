#pragma once

#include "formats/file_format.hpp"

namespace sortie::engine {

/// Writes each row as an object on its own line, with values as to_json gives them.
std::unique_ptr<FileWriter> make_json_writer(const WriteRequest& request);

}  // namespace sortie::engine
