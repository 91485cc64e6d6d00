#pragma once

#include "formats/file_format.hpp"

namespace sortie::engine {

/// Objects, one to a line or in an array. Their keys are the columns.
extern const FileFormat kJsonFormat;

}  // namespace sortie::engine
