#pragma once

#include "session/commands/statement_scope.hpp"
#include "storage/catalog/table.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// Fills an empty index from its table's rows. They come from an ordinary sorting query, so the build
/// is parallel, keeps the memory limit and only ever appends to the tree.
void build_index(const std::shared_ptr<const Table>& table, const Index& index, WriteTransaction& transaction,
                 StatementScope& scope);

}  // namespace sortie::engine
