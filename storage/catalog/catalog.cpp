#include "storage/catalog/catalog.hpp"

#include "storage/buffer/page.hpp"
#include "storage/catalog/description.hpp"
#include "storage/catalog/description_cache.hpp"
#include "storage/catalog/statistics_builder.hpp"
#include "storage/pager/snapshot.hpp"

namespace sortie::engine {

RowCounts count_rows(const Snapshot& snapshot, const Table& table) {
    const Segment& heap = snapshot.segments[table.heap];
    const Segment groups = table.sealed ? snapshot.segments[table.sealed->groups] : Segment{};
    return {heap.rows + groups.rows, groups.rows, heap.bytes + groups.bytes,
            heap.pages_in_use() + (groups.bytes + kPageBytes - 1) / kPageBytes};
}

void copy_counts(Table& table, const Snapshot& snapshot) {
    const RowCounts counts = count_rows(snapshot, table);
    table.rows = counts.rows;
    table.sealed_rows = counts.sealed_rows;
    table.pages = counts.pages_as_rows + snapshot.segments[table.overflow].pages;
}

const NameList::Entry* Catalog::find(std::string_view name) const {
    return snapshot_ != nullptr ? snapshot_->names->find(name) : nullptr;
}

std::shared_ptr<const Table> Catalog::table_at(const NameList::Entry* entry, NameKind kind) const {
    if (entry == nullptr || entry->kind != kind) return nullptr;
    DescriptionCache& cache = snapshot_->names->cache();
    if (auto table = cache.find<Table>(entry->description, entry->version)) return table;
    Table table = read_table(*snapshot_, entry->description,
                             cache.is_crowded() ? 0 : affordable_values(snapshot_->memory.budget().limit()));
    copy_counts(table, *snapshot_);
    return cache.add(std::move(table), entry->version);
}

std::shared_ptr<const Table> Catalog::find_table(std::string_view name) const {
    return table_at(find(name), NameKind::kTable);
}

std::shared_ptr<const Table> Catalog::find_table_of_index(std::string_view index) const {
    return table_at(find(index), NameKind::kIndex);
}

std::shared_ptr<const View> Catalog::find_view(std::string_view name) const {
    const NameList::Entry* entry = find(name);
    if (entry == nullptr || entry->kind != NameKind::kView) return nullptr;
    DescriptionCache& cache = snapshot_->names->cache();
    if (auto view = cache.find<View>(entry->description, entry->version)) return view;
    return cache.add(read_view(*snapshot_, entry->description), entry->version);
}

std::optional<StoredCollation> Catalog::find_collation(std::string_view name) const {
    const NameList::Entry* entry = find(catalog_name_of_collation(name));
    if (entry == nullptr || entry->kind != NameKind::kCollation) return {};
    return read_collation(*snapshot_, entry->description);
}

std::optional<Sequence> Catalog::find_sequence(std::string_view name) const {
    return kind_of(name) == NameKind::kSequence
               ? std::optional(read_sequence(*snapshot_, find(name)->description))
               : std::nullopt;
}

SequencePosition Catalog::position_of(const Sequence& sequence) const {
    const Segment& record = snapshot_->segments[sequence.description];
    return {static_cast<std::int64_t>(record.changes), record.anchor != 0};
}

std::optional<NameKind> Catalog::kind_of(std::string_view name) const {
    const NameList::Entry* entry = find(name);
    return entry != nullptr ? std::optional(entry->kind) : std::nullopt;
}

void Catalog::for_each_name(NameKind kind, const std::function<void(std::string_view)>& visit) const {
    if (snapshot_ == nullptr) return;
    const std::shared_ptr<const NameList> names = snapshot_->names;
    for (const NameList::Entry& entry : names->entries()) {
        if (entry.kind == kind) visit(names->name_of(entry));
    }
}

std::uint64_t Catalog::version() const { return snapshot_ != nullptr ? snapshot_->names->version() : 0; }

}  // namespace sortie::engine
