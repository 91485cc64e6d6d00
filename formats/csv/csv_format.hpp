#pragma once

#include "formats/file_format.hpp"

namespace sortie::engine {

/// Its writer also does PostgreSQL's text format.
extern const FileFormat kCsvFormat;

}  // namespace sortie::engine
