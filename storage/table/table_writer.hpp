#pragma once

#include "storage/btree/tree_writer.hpp"
#include "storage/table/table_row_writer.hpp"

namespace sortie::engine {

/// Changes a table's rows, keeping its constraints and its indexes. Rows are in the table's layout.
/// As in PostgreSQL, a unique key is checked as each row is written.
class TableWriter {
public:
    /// Afterwards `table` may be stale, and must be found again in the catalog.
    TableWriter(WriteTransaction& transaction, const Table& table, SealingMeans means,
                bool reads_rows = false);

    RowId insert(RowPointer row);
    /// It differs only in the `assigned` columns. Returns its id, which may be another.
    RowId replace(RowId id, RowPointer row, std::span<const std::size_t> assigned);
    void erase(RowId id);
    /// The row that has the same keys in a unique index, which is given by its position.
    std::optional<RowId> find_equal(std::size_t index, RowPointer row);
    /// If it `reads_rows`. Valid until the next call of any kind.
    RowPointer read(RowId id) { return rows_.read(id); }
    void check_not_null(RowPointer row) const;

    /// After the last change. See TableRowWriter.
    void finish(std::uint64_t earlier_rows = 0) { rows_.finish(earlier_rows); }

private:
    struct OpenIndex {
        const Index* index;
        TreeWriter tree;
        std::string old_entry;
    };

    /// Makes `entry` empty if the index has none for the row. Returns true then, or if a NULL lets others
    /// equal it.
    bool make_entry(std::string& entry, const OpenIndex& open, RowPointer row, RowId id) const;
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

/// Throws 23502.
[[noreturn]] void fail_null_value(const Table& table, std::size_t column);

/// The columns that any of its indexes depends on.
WantedFields key_fields_of(const Table& table);

}  // namespace sortie::engine
