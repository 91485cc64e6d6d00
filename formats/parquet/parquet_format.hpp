#pragma once

#include "formats/file_format.hpp"

namespace sortie::engine {

extern const FileFormat kParquetFormat;

}  // namespace sortie::engine
