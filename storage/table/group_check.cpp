#include "storage/table/group_check.hpp"

#include "storage/columns/group_list.hpp"
#include "storage/columns/group_reader.hpp"
#include "storage/table/revisions.hpp"

namespace sortie::engine {
namespace {

/// Returns how many are marked.
std::size_t check_ids(GroupReader& reader, const Interrupt& interrupt) {
    const GroupRecord& group = reader.group();
    std::size_t rows = 0;
    std::size_t unmarked = 0;
    RowId last = group.first_id - 1;
    for (std::size_t vector = 0; vector < group.vectors; ++vector) {
        interrupt.check();
        reader.turn_to(vector);
        std::array<RowId, kBatchRows> ids;
        reader.read_ids(all_rows(reader.entry().rows), ids.data());
        require_sound_group(ids[0] == reader.entry().first_id && (vector > 0 || ids[0] == group.first_id));
        for (const RowId id : std::span(ids).first(reader.entry().rows))
            require_sound_group(std::exchange(last, id) < id);
        std::array<RowIndex, kBatchRows> buffer;
        rows += reader.entry().rows;
        unmarked += reader.unmarked_rows(buffer.data()).size();
    }
    require_sound_group(rows == group.rows && last == group.last_id);
    return rows - unmarked;
}

void check_column(GroupReader& reader, const Field& field, Context& context) {
    const ColumnSummary claimed = reader.summary(field.index);
    Vector values(field.type, context);
    Array<std::byte> encoded_again(context);
    std::size_t nulls = 0;
    for (std::size_t vector = 0; vector < reader.group().vectors; ++vector) {
        reader.turn_to(vector);
        reader.free_texts();
        reader.read(field.index, all_rows(reader.entry().rows), values);
        encoded_again.clear();
        const ColumnSummary found = append_piece(values, nullptr, encoded_again);
        nulls += found.nulls;
        if (found.least < claimed.least || found.greatest > claimed.greatest)
            fail_damaged("a column group has a value outside its bounds");
    }
    require_sound_group(nulls == claimed.nulls);
}

std::size_t count_revisions(GroupReader& reader, RevisionReader& revisions) {
    std::size_t count = 0;
    revisions.seek(reader.group().first_id, reader.group().last_id);
    for (ScannedRows revised; (revised = revisions.next()).size() > 0; count += revised.size()) {
        for (const RowId id : revised.ids) require_sound_group(reader.is_marked(reader.locate(id)));
    }
    return count;
}

}  // namespace

void check_groups(const Snapshot& snapshot, const Table& table, Context& context,
                  const Interrupt& interrupt) {
    GroupList groups(snapshot.reader(table.sealed->groups));
    GroupReader reader(snapshot, table, context);
    RevisionReader revisions(snapshot, table, context);
    SegmentReader heap = snapshot.reader(table.heap);
    const Segment& columns = snapshot.segments[table.sealed->columns];
    std::uint64_t pages = 0;
    std::uint64_t revised = 0;
    for (std::size_t position = 0; position < groups.size(); ++position) {
        const GroupRecord group = groups[position];
        const PageNumber last_page = page_of(group.last_id);
        require_sound_group((position == 0 || groups[position - 1].last_id < group.first_id) &&
                            last_page < columns.anchor &&
                            heap.next_used(page_of(group.first_id)) > last_page);
        reader.open(group);
        require_sound_group(check_ids(reader, interrupt) == group.deleted + group.revised &&
                            count_revisions(reader, revisions) == group.revised);
        for (const Field& field : table.layout.fields()) {
            interrupt.check();
            check_column(reader, field, context);
        }
        pages += group.pages() + (group.marks_page != kNoPage);
        revised += group.revised;
    }
    if (pages != columns.pages_in_use()) fail_damaged("pages of column groups are lost");
    if (revised != snapshot.segments[table.sealed->revisions].rows)
        fail_damaged("an updated row is in no group");
}

}  // namespace sortie::engine
