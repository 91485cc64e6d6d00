#include "storage/table/group_patch.hpp"

#include "storage/columns/encoded_group.hpp"
#include "storage/columns/group_reader.hpp"
#include "storage/table/revisions.hpp"

namespace sortie::engine {
namespace {

using Marks = std::array<std::byte, kMarkBytesPerVector>;

/// The work on one vector, which is a task.
class VectorPatch {
public:
    VectorPatch(const Snapshot& snapshot, const Table& table, const GroupRecord& group, std::size_t vector,
                Context& memory)
        : snapshot_(snapshot), table_(table), reader_(snapshot, table, memory), bytes_(memory) {
        reader_.open(group);
        reader_.turn_to(vector);
        entry = reader_.entry();
    }

    /// False if they are more than a vector may have.
    bool collect_revisions(RowId last_id) {
        RevisionReader revisions(snapshot_, table_, bytes_.context());
        revisions.seek(entry.first_id, last_id);
        for (ScannedRows revised; (revised = revisions.next()).size() > 0;) {
            for (std::size_t i = 0; i < revised.size(); ++i) {
                const std::size_t size = table_.layout.size_of(revised.rows[i]);
                if (bytes_.size() + size > kMostVectorBytes) return false;
                const std::optional<RowIndex> row = reader_.find_in_vector(revised.ids[i]);
                require_sound_group(row && (count_ == 0 || positions_[count_ - 1] < *row));
                positions_[count_++] = *row;
                revised_marks[*row / 8] |= std::byte{1} << *row % 8;
                entry.longest_row = std::max(entry.longest_row, static_cast<std::uint32_t>(size));
                bytes_.append({revised.rows[i], size});
            }
        }
        for (RowPointer next = bytes_.data(); RowPointer & row : std::span(rows_).first(count_))
            next += table_.layout.size_of(row = next);
        return true;
    }

    ColumnSummary append(std::size_t column, const SymbolCompressor* symbols, Array<std::byte>& out) {
        if (count_ == 0 || !reader_.group().may_have_revised(column)) return reader_.copy_piece(column, out);
        const Field& field = table_.layout.fields()[column];
        Vector old(field.type, bytes_.context());
        Vector revised(field.type, bytes_.context());
        Vector merged(field.type, bytes_.context());
        reader_.free_texts();
        reader_.read(column, all_rows(entry.rows), old);
        field.decode({rows_.data(), count_}, revised);
        merged.reset(entry.rows);
        for (std::size_t row = 0, next = 0; row < entry.rows; ++row) {
            const bool is_revised = next < count_ && positions_[next] == row;
            is_revised ? merged.set(row, revised, next++) : merged.set(row, old, row);
        }
        entry.row_bytes += text_bytes(merged) - text_bytes(old);
        return append_piece(merged, symbols, out);
    }

    VectorEntry entry;
    Marks revised_marks{};

private:
    static std::uint32_t text_bytes(const Vector& values) {
        std::size_t bytes = 0;
        for (std::size_t row = 0; values.type().form() == Form::kBytes && row < values.size(); ++row)
            bytes += values.is_null(row) ? 0 : values.data<std::string_view>()[row].size();
        return static_cast<std::uint32_t>(bytes);
    }

    const Snapshot& snapshot_;
    const Table& table_;
    GroupReader reader_;
    /// The revised rows, and which of the vector's each is.
    Array<std::byte> bytes_;
    std::array<RowPointer, kBatchRows> rows_;
    std::array<RowIndex, kBatchRows> positions_;
    std::size_t count_ = 0;
};

}  // namespace

std::optional<GroupRecord> patch_group(WriteTransaction& transaction, const Table& table,
                                       const GroupRecord& old, const SealingMeans& means) {
    const Snapshot& current = transaction.current();
    const Segment& revisions = current.segments[table.sealed->revisions];
    if (old.layout != table.added_columns) return {};
    if (old.bytes + revisions.bytes / (revisions.rows + 1) * old.revised > 2 * most_group_bytes(means.memory))
        return {};

    EncodedGroup encoded(old.vectors, table.columns.size(), means.memory);
    std::vector<VectorEntry> entries;
    Array<std::uint64_t> id_runs(means.memory);
    GroupReader reader(current, table, means.memory);
    reader.open(old);
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if ((reader.summary(column).encodings & bit_of(Encoding::kSymbols)) != 0)
            encoded.add_symbols(column).adopt(*reader.symbols_of(column));
    }
    while (entries.size() < old.vectors) {
        reader.turn_to(entries.size());
        entries.push_back(reader.entry());
        reader.copy_id_runs(id_runs);
    }

    std::vector<Marks> revised_marks(old.vectors);
    std::atomic<bool> fits = true;
    means.run_tasks(old.vectors, [&](std::size_t vector) {
        VectorPatch patch(current, table, old, vector, means.memory);
        if (!fits || !patch.collect_revisions(vector + 1 < old.vectors ? entries[vector + 1].first_id - 1
                                                                       : old.last_id)) {
            fits = false;
            return;
        }
        encoded.set_vector(vector, [&](std::size_t column, Array<std::byte>& out) {
            return patch.append(column, encoded.symbols(column), out);
        });
        entries[vector].row_bytes = patch.entry.row_bytes;
        entries[vector].longest_row = patch.entry.longest_row;
        revised_marks[vector] = patch.revised_marks;
        if (patch.entry.row_bytes > kMostVectorBytes) fits = false;
    });
    if (!fits) return {};

    GroupRecord patched = old;
    patched.revised = patched.row_bytes = 0;
    patched.revised_columns = 0;
    for (const VectorEntry& entry : entries) patched.row_bytes += entry.row_bytes;
    SegmentWriter pages(transaction, table.sealed->columns);
    encoded.write(entries, id_runs.span(), pages, patched);
    const Pin marks = pages.modify(old.marks_page);
    for (std::byte* next = marks.body(); const std::byte bits : std::as_bytes(std::span(revised_marks)))
        *next++ &= ~bits;
    return patched;
}

}  // namespace sortie::engine
