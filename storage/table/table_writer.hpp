#pragma once

#include "storage/btree/tree_writer.hpp"
#include "storage/table/table_row_writer.hpp"

namespace sortie::engine {

/// Changes a table's rows, keeping its constraints and its indexes. Rows are in the table's layout.
/// As in PostgreSQL, a unique key is checked as each row is written.
class TableWriter {
public:
    /// Afterwards `table` may be stale, and must be found again in the catalog.
    TableWriter(WriteTransaction& transaction, const Table& table, SealingMeans means);

    void insert(RowPointer row);
    /// It differs only in the `assigned` columns.
    void replace(RowId id, RowPointer row, std::span<const std::size_t> assigned);
    void erase(RowId id);
    /// After the last change. See TableRowWriter.
    void finish(std::uint64_t earlier_rows = 0) { rows_.finish(earlier_rows); }

private:
    struct OpenIndex {
        const Index* index;
        TreeWriter tree;
        std::string old_entry;
    };

    void check_not_null(RowPointer row) const;
    void add_entry(OpenIndex& open, RowPointer row, bool has_null);

    const Table& table_;
    WantedFields key_fields_;
    TableRowWriter rows_;
    std::vector<OpenIndex> indexes_;
    /// The NULL bits that must be clear. Empty if there are none.
    std::vector<std::byte> not_null_mask_;
    std::string entry_;
};

/// "(a, b)=(1, x)", for messages. Key i of the row is fields[i].
std::string describe_key(const Table& table, const Index& index, std::span<const Field> fields,
                         RowPointer row);

/// The columns that are in any of its indexes.
WantedFields key_fields_of(const Table& table);

}  // namespace sortie::engine
