#pragma once

#include "formats/csv/csv_layout.hpp"

namespace sortie::engine {

/// Gives each column the narrowest type that holds all its values in a sample, and estimates the
/// number of rows and the lengths of the values.
void choose_csv_types(CsvLayout& layout, InputFile& input, const ReadOptions& options, Context& context);

}  // namespace sortie::engine
