#pragma once

#include "formats/text/text_table.hpp"

namespace sortie::engine {

/// One pass over the file. Its streams, perhaps on several threads, take chunks from it in turn.
std::unique_ptr<RowStream> stream_text(const TextTable& table, const ReadRequest& request);

/// Of the table that OnError::kList makes.
std::vector<FileColumn> bad_row_columns();

}  // namespace sortie::engine
