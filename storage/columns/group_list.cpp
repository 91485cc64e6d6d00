#include "storage/columns/group_list.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kRecordsPerPage = kPageBodyBytes / sizeof(GroupRecord);

PageNumber page_of_record(std::size_t position) {
    return static_cast<PageNumber>(position / kRecordsPerPage);
}
std::size_t offset_of_record(std::size_t position) {
    return position % kRecordsPerPage * sizeof(GroupRecord);
}

}  // namespace

const std::byte* GroupList::bytes_of(std::size_t position) {
    if (page_number_ != page_of_record(position)) {
        page_ = pages_.fetch(page_of_record(position));
        page_number_ = page_of_record(position);
    }
    return page_.body() + offset_of_record(position);
}

GroupRecord GroupList::operator[](std::size_t position) {
    const auto group = load<GroupRecord>(bytes_of(position));
    require_sound_group(group.vectors > 0 && group.vectors <= kMostVectors &&
                        group.rows <= group.vectors * kBatchRows &&
                        std::uint64_t{group.deleted} + group.revised <= group.rows && group.rows > 0 &&
                        group.row_bytes <= group.vectors * kMostVectorBytes && group.first_id >= 0 &&
                        group.first_id <= group.last_id && group.last_id < row_id(kMaxPages, 0));
    return group;
}

std::size_t GroupList::find(RowId id) {
    std::size_t begin = 0;
    for (std::size_t end = size(); begin < end;) {
        const std::size_t middle = (begin + end) / 2;
        if (load<RowId>(bytes_of(middle) + offsetof(GroupRecord, last_id)) < id) {
            begin = middle + 1;
        } else {
            end = middle;
        }
    }
    return begin;
}

std::size_t GroupList::require(RowId id) {
    const std::size_t position = find(id);
    if (position == size() || !(*this)[position].covers(id)) fail_damaged("an index entry leads to no row");
    return position;
}

void GroupListWriter::put(std::size_t position, const GroupRecord& group) {
    const PageNumber number = page_of_record(position);
    const Pin page = number < pages_.segment().pages ? pages_.modify(number) : pages_.allocate().pin;
    store(page.body() + offset_of_record(position), group);
}

void GroupListWriter::count(const GroupRecord& group, int sign) {
    const std::uint64_t rows = group.rows - group.deleted;
    if (sign > 0) {
        pages_.segment().rows += rows;
    } else {
        pages_.count_off(rows);
    }
    pages_.segment().bytes += static_cast<std::uint64_t>(sign) * (group.row_bytes * rows / group.rows);
}

void GroupListWriter::insert(const GroupRecord& group) {
    const std::size_t position = list().find(group.first_id);
    for (std::size_t later = pages_.segment().anchor++; later > position; --later) {
        const GroupRecord moved = list()[later - 1];
        put(later, moved);
    }
    put(position, group);
    count(group, 1);
}

void GroupListWriter::replace(std::size_t position, const GroupRecord& group) {
    count(list()[position], -1);
    put(position, group);
    count(group, 1);
}

void GroupListWriter::erase(std::size_t position) {
    count(list()[position], -1);
    for (const std::size_t last = --pages_.segment().anchor; position < last; ++position) {
        const GroupRecord moved = list()[position + 1];
        put(position, moved);
    }
}

}  // namespace sortie::engine
