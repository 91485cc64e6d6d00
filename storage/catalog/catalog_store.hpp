#pragma once

// Keeps the catalog and the file in step. Each table and view has a segment for its description, so
// a change to one rewrites no other.

#include "storage/catalog/catalog.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// Checks every description, and keeps only the names.
std::shared_ptr<const NameList> load_catalog(const Snapshot& snapshot);

/// Gives a table that has its name and columns the rest of what it needs, but does not save it.
void give_storage(WriteTransaction& transaction, Table& table);
/// Gives a table what its first sealing needs, and saves it.
std::shared_ptr<const Table> give_sealed_storage(WriteTransaction& transaction, std::string_view name);
/// These add it to the catalog, or replace what its description held, which may have had another name.
std::shared_ptr<const Table> save_table(WriteTransaction& transaction, Table table);
/// A new one is given its description.
void save_view(WriteTransaction& transaction, View view, bool is_new);
void save_sequence(WriteTransaction& transaction, Sequence sequence, SequencePosition position, bool is_new);
void move_sequence(WriteTransaction& transaction, const Sequence& sequence, SequencePosition position);
void drop_sequence(WriteTransaction& transaction, const Sequence& sequence);

/// Frees the table's rows.
void empty_rows(WriteTransaction& transaction, const Table& table);
/// And its index entries.
void empty_table(WriteTransaction& transaction, const Table& table);
void drop_table(WriteTransaction& transaction, const Table& table);
void drop_view(WriteTransaction& transaction, const View& view);
void save_collation(WriteTransaction& transaction, const Collation& collation);
void drop_collation(WriteTransaction& transaction, const StoredCollation& collation);

/// Brings the catalog's counts of a table's rows and pages up to date, if they have drifted.
void refresh_counts(WriteTransaction& transaction, const Table& table);

}  // namespace sortie::engine
