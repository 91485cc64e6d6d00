#pragma once

#include "storage/catalog/table.hpp"
#include "storage/pager/snapshot.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// One part of what a table takes up in the file.
struct SpaceUsed {
    /// "column", "dropped" or "computed" for a sealed column, "rows" for those that are not sealed, "other"
    /// for the groups' own records, or "index".
    std::string_view kind;
    std::string name;
    std::uint64_t rows = 0;
    std::uint64_t bytes = 0;
    std::string encodings = {};
};

/// It reads only the first pages of each group.
std::vector<SpaceUsed> space_used_by(const Table& table, const Snapshot& snapshot, Context& context,
                                     const Interrupt& interrupt);

}  // namespace sortie::engine
