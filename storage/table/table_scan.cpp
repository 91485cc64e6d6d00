#include "storage/table/table_scan.hpp"

namespace sortie::engine {

TableMorsels::TableMorsels(const Snapshot& snapshot, const Table& table, std::size_t pages,
                           std::size_t vectors)
    : heap_(snapshot.reader(table.heap)), most_pages_(pages), most_vectors_(vectors) {
    if (table.sealed) groups_.emplace(snapshot.reader(table.sealed->groups));
    begin_leg(0);
}

void TableMorsels::go_backwards() {
    goes_backwards_ = true;
    begin_leg(groups_ ? groups_->size() : 0);
}

void TableMorsels::begin_leg(std::size_t leg) {
    leg_ = leg;
    next_page_ = leg == 0 ? 0 : std::min(page_of((*groups_)[leg - 1].last_id), heap_.segment().pages);
    group_.reset();
    next_vector_ = 0;
    if (groups_ && leg < groups_->size()) group_ = (*groups_)[leg];
}

void TableMorsels::end_leg() {
    if (goes_backwards_ ? leg_ == 0 : !group_) return leg_.reset();
    begin_leg(goes_backwards_ ? *leg_ - 1 : *leg_ + 1);
}

std::optional<TableMorsel> TableMorsels::take() {
    if (!leg_) return {};
    const Segment& heap = heap_.segment();
    next_page_ = heap_.next_used(next_page_);
    const PageNumber end = group_ ? std::min(page_of(group_->first_id), heap.pages) : heap.pages;
    if (next_page_ >= end && group_) return take_of_group();
    if (next_page_ >= end) {
        end_leg();
        return take();
    }

    const std::size_t first = next_page_;
    next_page_ = static_cast<PageNumber>(std::min<std::size_t>(first + most_pages_, end));
    rows_taken_ += static_cast<double>((next_page_ - first) * heap.rows) / heap.pages_in_use();
    return TableMorsel{TableMorsel::Kind::kHeap, first, next_page_};
}

TableMorsel TableMorsels::take_of_group() {
    const GroupRecord group = *group_;
    const std::size_t first = next_vector_;
    next_vector_ = std::min<std::size_t>(first + most_vectors_, group.vectors);
    const TableMorsel morsel{
        first < group.vectors ? TableMorsel::Kind::kVectors : TableMorsel::Kind::kRevisions, first,
        next_vector_, group};
    rows_taken_ += static_cast<double>((morsel.end - first) * (group.rows - group.deleted)) / group.vectors;
    if ((group.revised > 0 ? first : morsel.end) == group.vectors) end_leg();
    return morsel;
}

bool runs_against(const Snapshot& snapshot, const Table& table, std::size_t column, Direction order,
                  Context& context) {
    GroupList groups(snapshot.reader(table.sealed->groups));
    if (groups.size() < 2) return false;
    GroupReader reader(snapshot, table, context);
    reader.open(groups[0]);
    const ColumnSummary first = reader.summary(column);
    reader.open(groups[groups.size() - 1]);
    const ColumnSummary last = reader.summary(column);
    return order.descending ? last.least > first.greatest : last.greatest < first.least;
}

TableScan::TableScan(const Snapshot& snapshot, const Table& table, Context& context, bool with_ids,
                     const WantedFields& wanted, PageLoader* loader)
    : snapshot_(snapshot),
      table_(table),
      context_(context),
      with_ids_(with_ids),
      wanted_(wanted),
      loader_(loader),
      positions_(context),
      ids_(context) {}

void TableScan::seek(const TableMorsel& morsel) {
    if (morsel.group.first_id != morsel_.group.first_id) loaded_vectors_ = 0;
    morsel_ = morsel;
    if (morsel.kind == TableMorsel::Kind::kHeap) {
        if (!heap_) heap_.emplace(snapshot_, table_, context_, with_ids_, wanted_);
        heap_->seek(morsel.first, morsel.end);
    } else if (morsel.kind == TableMorsel::Kind::kRevisions) {
        if (!revisions_) revisions_ = std::make_unique<RevisionReader>(snapshot_, table_, context_);
        revisions_->seek(morsel.group.first_id, morsel.group.last_id);
    } else {
        if (!groups_) groups_ = std::make_unique<GroupReader>(snapshot_, table_, context_);
        groups_->open(morsel.group);
    }
}

ScannedRows TableScan::next() {
    switch (morsel_.kind) {
        case TableMorsel::Kind::kHeap: return heap_->next();
        case TableMorsel::Kind::kRevisions: return revisions_->next();
        case TableMorsel::Kind::kVectors: break;
    }
    return next_vector();
}

void TableScan::load_ahead() {
    const WantedFields opened = groups_->take_opened();
    if (opened.is_empty()) return;
    // A longer morsel is all this worker's. After a lone vector it is likely to get some of the next.
    constexpr std::size_t kVectorsAhead = 20;
    const GroupRecord& group = morsel_.group;
    const std::size_t end = morsel_.end > morsel_.first + 1
                                ? morsel_.end
                                : std::min<std::size_t>(morsel_.first + kVectorsAhead, group.vectors);
    std::size_t bytes = 1;
    std::size_t pages = loader_->capacity();
    for (const Field& field : table_.layout.fields()) {
        if (!opened.contains(field)) continue;
        bytes += groups_->summary(field.index).bytes;
        pages -= pages > 0;  // its last is only begun
    }
    const std::size_t that_fit = pages * kPageBytes * group.vectors / bytes;
    loaded_vectors_ = std::min(end, morsel_.first + std::max<std::size_t>(that_fit, 1));
    for (const Field& field : table_.layout.fields()) {
        if (opened.contains(field) && !groups_->want(field.index, morsel_.first, loaded_vectors_, *loader_))
            break;
    }
    loader_->load();
}

ScannedRows TableScan::next_vector() {
    GroupReader& reader = *groups_;
    reader.free_texts();
    positions_.resize(kBatchRows);
    while (morsel_.first < morsel_.end && sieve_.admits(reader)) {
        if (loader_ != nullptr && morsel_.first >= loaded_vectors_) load_ahead();
        reader.turn_to(morsel_.first++);
        Selection rows = reader.unmarked_rows(positions_.data());
        if (!rows.empty()) rows = sieve_.sift(reader, rows, positions_.data());
        if (rows.empty()) continue;
        ids_.resize(with_ids_ ? rows.size() : 0);
        if (with_ids_) reader.read_ids(rows, ids_.data());
        return {.ids = ids_.span(), .columns = &reader, .positions = rows};
    }
    return {};
}

}  // namespace sortie::engine
