#pragma once

#include <functional>
#include <memory>
#include <string>

#include "formats/csv/csv_layout.hpp"
#include "types/row_source.hpp"

namespace sortie::engine {

using NoticeHandler = std::function<void(const std::string&)>;

/// Samples the file, and makes it a table that is read as it is needed. `notice`, which may be empty,
/// hears of whatever is skipped or guessed, once, on the statement's thread.
std::shared_ptr<const RowSource> open_csv_source(std::shared_ptr<CsvInput> input, CsvOptions options,
                                                 NoticeHandler notice, Context& context);

}  // namespace sortie::engine
