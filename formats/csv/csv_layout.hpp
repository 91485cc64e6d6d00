// Works out how a CSV file is laid out, from its first lines: the delimiter, any title, the header.
#pragma once

#include "formats/csv/csv_parser.hpp"
#include "formats/file_format.hpp"

namespace sortie::engine {

struct CsvLayout {
    CsvDialect dialect;
    /// So many lines are not even parsed.
    std::uint64_t skipped_lines = 0;
    /// Records that start above this line are the title and the header.
    std::uint64_t first_data_line = 1;
    /// In lower case, and all different. An empty header gets a name.
    std::vector<std::string> names;
    /// How many of the last columns have no header. They are dropped if they are empty too.
    std::size_t unnamed_tail = 0;
    std::size_t dropped_tail = 0;
    /// What the user should know was decided, by topic.
    std::map<std::string, std::string> notices;
};

CsvLayout find_csv_layout(const DescribeRequest& request);

}  // namespace sortie::engine
