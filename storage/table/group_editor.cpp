#include "storage/table/group_editor.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kReadsWorthAVector = 48;  // assembling so many rows one by one takes as long as all

}  // namespace

GroupEditor::GroupEditor(WriteTransaction& transaction, const Table& table, RowId id, Context& context)
    : list_(transaction, table.sealed->groups),
      position_(list_.list().require(id)),
      group_(list_.list()[position_]),
      pages_(transaction, table.sealed->columns),
      reader_(transaction.current(), table, context),
      revisions_(transaction, table, context) {
    reader_.open(group_);
    if (group_.marks_page != kNoPage) {
        marks_ = pages_.modify(group_.marks_page);
        return;
    }
    SegmentWriter::NewPage page = pages_.allocate();
    group_.marks_page = page.number;
    marks_ = std::move(page.pin);
}

std::pair<std::byte&, std::byte> GroupEditor::mark_of(RowId id) {
    const RowIndex row = reader_.locate(id);
    return {marks_.body()[reader_.vector() * kMarkBytesPerVector + row / 8], std::byte{1} << row % 8};
}

bool GroupEditor::mark(RowId id) {
    const auto [byte, bit] = mark_of(id);
    return (std::exchange(byte, byte | bit) & bit) == bit;
}

void GroupEditor::erase(RowId id) {
    if (mark(id)) {
        revisions_.erase(id);
        --group_.revised;
    }
    ++group_.deleted;
}

void GroupEditor::replace(RowId id, RowPointer row, std::span<const std::size_t> assigned) {
    for (const std::size_t column : assigned) group_.revised_columns |= GroupRecord::bit_of_column(column);
    if (mark(id)) return revisions_.replace(id, row);
    revisions_.insert(id, row);
    ++group_.revised;
}

RowPointer GroupEditor::read(RowId id, RowAssembler& assembler) {
    if (const auto [byte, bit] = mark_of(id); (byte & bit) == bit) return revisions_.read(id);
    const RowIndex row = reader_.locate(id);
    if (std::exchange(read_vector_, reader_.vector()) != reader_.vector()) reads_in_turn_ = 0;
    reader_.free_texts();
    if (++reads_in_turn_ < kReadsWorthAVector) return assembler.assemble(reader_, {&row, 1})[0];
    if (reads_in_turn_ == kReadsWorthAVector)
        vector_rows_ = assembler.assemble(reader_, all_rows(reader_.entry().rows));
    return vector_rows_[row];
}

GroupRecord GroupEditor::finish() {
    revisions_.finish();
    list_.replace(position_, group_);
    return group_;
}

}  // namespace sortie::engine
