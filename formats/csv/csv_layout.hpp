#pragma once

// Works out how a CSV file is laid out, from its first lines: the delimiter, any title, the header.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/csv/csv_values.hpp"
#include "formats/file_format.hpp"

namespace sortie::engine {

inline const Interrupt kNever;

struct CsvLayout {
    CsvDialect dialect;
    /// Records that start above this line are the title and the header.
    std::uint64_t first_data_line = 1;
    /// In lower case, and all different. An empty header gets a name.
    std::vector<CsvColumn> columns;
    /// How many of the last columns have no header. They are dropped if they are empty too.
    std::size_t unnamed_tail = 0;
    double estimated_rows = 0;
    /// What the user should know was decided.
    std::vector<std::string> notices;
};

/// The columns get their names only.
CsvLayout find_csv_layout(InputFile& input, const ReadOptions& options, Context& context);

/// Throws 22021 if the text, which starts on `line`, is not UTF-8.
void require_utf8_lines(std::string_view text, std::uint64_t line);

}  // namespace sortie::engine
