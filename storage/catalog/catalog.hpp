#pragma once

#include <functional>
#include <string_view>

#include "storage/catalog/name_list.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {

class Snapshot;

/// The schema as one snapshot sees it. It reads a description from the snapshot's pages unless the cache
/// has it. Over a transaction's current state it follows the changes.
class Catalog {
public:
    /// Has nothing.
    Catalog() = default;
    explicit Catalog(const Snapshot& snapshot) : snapshot_(&snapshot) {}

    /// These return null if there is none.
    std::shared_ptr<const Table> find_table(std::string_view name) const;
    std::shared_ptr<const View> find_view(std::string_view name) const;
    std::shared_ptr<const Table> find_table_of_index(std::string_view index) const;
    /// Of those that CREATE COLLATION has made.
    std::optional<StoredCollation> find_collation(std::string_view name) const;
    std::optional<Sequence> find_sequence(std::string_view name) const;
    SequencePosition position_of(const Sequence& sequence) const;
    std::optional<NameKind> kind_of(std::string_view name) const;
    bool has_name(std::string_view name) const { return find(name) != nullptr; }

    /// In order. The names are those of now, and `visit` may change the catalog.
    void for_each_name(NameKind kind, const std::function<void(std::string_view)>& visit) const;

    /// Changes with anything that has a name here, and with a table's statistics.
    std::uint64_t version() const;

private:
    const NameList::Entry* find(std::string_view name) const;
    std::shared_ptr<const Table> table_at(const NameList::Entry* entry, NameKind kind) const;

    const Snapshot* snapshot_ = nullptr;
};

/// A collation may have a table's name, so the catalog lists it under one that no SQL can spell.
inline std::string catalog_name_of_collation(std::string_view name) {
    return std::string(1, '\0').append(name);
}

/// Among the dependencies of a temporary view, what lasts is kept apart from anything temporary of that name.
inline std::string dependency_on(std::string_view name, bool is_in_same_store) {
    return std::string(is_in_same_store ? 0 : 1, '\1').append(name);
}

/// Of both forms together.
struct RowCounts {
    std::uint64_t rows = 0;
    std::uint64_t sealed_rows = 0;
    /// What the rows take when they are packed, and the pages that they would then fill, long rows aside.
    std::uint64_t bytes = 0;
    std::uint64_t pages_as_rows = 0;
};
RowCounts count_rows(const Snapshot& snapshot, const Table& table);

/// Gives a table the counts of its rows and pages that the snapshot has.
void copy_counts(Table& table, const Snapshot& snapshot);

}  // namespace sortie::engine
