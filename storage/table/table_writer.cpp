#include "storage/table/table_writer.hpp"

#include "storage/btree/index_key.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {

std::string describe_key(const Table& table, const Index& index, std::span<const Field> fields,
                         RowPointer row) {
    std::string names;
    std::pmr::string values;
    for (std::size_t i = 0; i < index.keys.size(); ++i) {
        const TableColumn& column = table.columns[index.keys[i].column];
        names.append(i > 0 ? ", " : "").append(column.is_visible() ? column.name : column.default_sql);
        values.append(i > 0 ? ", " : "");
        if (fields[i].is_null(row)) {
            values += "null";
            continue;
        }
        fields[i].with_reader([&](auto read) { append_text(values, fields[i].type, read(row), {}); });
    }
    return fmt::format("({})=({})", names, std::string_view(values));
}

WantedFields key_fields_of(const Table& table) {
    WantedFields wanted;
    for (const Index& index : table.indexes) {
        for (const IndexKey& key : index.keys) wanted.add(key.column);
        if (index.condition) wanted.add(*index.condition);
    }
    return wanted;
}

TableWriter::TableWriter(WriteTransaction& transaction, const Table& table, SealingMeans means,
                         bool reads_rows)
    : table_(table),
      key_fields_(key_fields_of(table)),
      rows_(transaction, table, reads_rows ? WantedFields::all() : key_fields_, std::move(means)) {
    indexes_.reserve(table.indexes.size());
    for (const Index& index : table.indexes) indexes_.push_back({&index, {transaction, index.segment}});
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        if (!table.columns[i].not_null) continue;
        not_null_mask_.resize(i / 8 + 1);
        not_null_mask_[i / 8] |= std::byte{1} << i % 8;
    }
}

void TableWriter::check_not_null(RowPointer row) const {
    for (std::size_t at = 0; at < not_null_mask_.size(); ++at) {
        const auto nulls = std::to_integer<unsigned>(row[at] & not_null_mask_[at]);
        if (nulls != 0) fail_null_value(table_, at * 8 + static_cast<std::size_t>(std::countr_zero(nulls)));
    }
}

void fail_null_value(const Table& table, std::size_t column) {
    fail(sqlstate::kNotNullViolation,
         "null value in column \"{}\" of relation \"{}\" violates not-null constraint",
         table.columns[column].name, table.name);
}

bool TableWriter::make_entry(std::string& entry, const OpenIndex& open, RowPointer row, RowId id) const {
    entry.clear();
    return !has_entry(table_, *open.index, row) || make_index_entry(entry, table_, *open.index, row, id);
}

std::optional<RowId> TableWriter::find_equal(std::size_t index, RowPointer row) {
    const bool has_null = make_entry(entry_, indexes_[index], row, 0);
    return has_null ? std::nullopt : indexes_[index].tree.find(entry_);
}

void TableWriter::add_entry(OpenIndex& open, RowPointer row, bool has_null) {
    const Index& index = *open.index;
    if (entry_.empty() || open.tree.insert(entry_, index.unique && !has_null)) return;
    std::vector<Field> fields(index.keys.size());
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = table_.layout.fields()[index.keys[i].column];
    throw Error(sqlstate::kUniqueViolation,
                fmt::format("duplicate key value violates unique constraint \"{}\"", index.name), {},
                fmt::format("Key {} already exists.", describe_key(table_, index, fields, row)));
}

RowId TableWriter::insert(RowPointer row) {
    check_not_null(row);
    const RowId id = rows_.insert(row);
    for (OpenIndex& open : indexes_) add_entry(open, row, make_entry(entry_, open, row, id));
    return id;
}

RowId TableWriter::replace(RowId id, RowPointer row, std::span<const std::size_t> assigned) {
    check_not_null(row);
    const bool keeps_keys = std::ranges::none_of(
        assigned, [&](std::size_t column) { return key_fields_.contains(table_.layout.fields()[column]); });
    const auto make_old_entries = [&](RowPointer old) {
        for (OpenIndex& open : indexes_) make_entry(open.old_entry, open, old, id);
    };
    if (!keeps_keys) make_old_entries(rows_.read(id));
    const RowId new_id = rows_.replace(id, row, assigned);
    if (keeps_keys && new_id == id) return id;
    if (keeps_keys) make_old_entries(row);
    for (OpenIndex& open : indexes_) {
        const bool has_null = make_entry(entry_, open, row, new_id);
        if (entry_ == open.old_entry) continue;
        if (!open.old_entry.empty()) open.tree.erase(open.old_entry);
        add_entry(open, row, has_null);
    }
    return new_id;
}

void TableWriter::erase(RowId id) {
    const RowPointer old = indexes_.empty() ? nullptr : rows_.read(id);
    for (OpenIndex& open : indexes_) {
        make_entry(entry_, open, old, id);
        if (!entry_.empty()) open.tree.erase(entry_);
    }
    rows_.erase(id);
}

}  // namespace sortie::engine
