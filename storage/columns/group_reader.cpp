#include "storage/columns/group_reader.hpp"

namespace sortie::engine {
namespace {

/// The last of `count` positions that `is_at_or_before`, or else the first.
template <class Test>
std::size_t last_position_that(std::size_t count, Test is_at_or_before) {
    std::size_t found = 0;
    while (count > 1) {
        const std::size_t half = count / 2;
        found += is_at_or_before(found + half) ? half : 0;
        count -= half;
    }
    return found;
}

}  // namespace

GroupReader::GroupReader(const Snapshot& snapshot, const Table& table, Context& context)
    : table_(table),
      bytes_(snapshot.reader(table.sealed->columns), context),
      texts_(&context, {kKiB, 16 * kKiB, 64 * kKiB}),
      symbols_(context) {}

void GroupReader::open(const GroupRecord& group) {
    if (group_.rows > 0 && group.first_page == group_.first_page) return;
    group_ = group;
    head_ = {group.vectors, table_.columns_under(group.layout)};
    bytes_.open(group);
    marks_ = {};
    vector_ = SIZE_MAX;
    located_ = {};
    symbols_offset_ = 0;
}

ColumnSummary GroupReader::summary(std::size_t column) {
    if (has_column(column)) return bytes_.get<ColumnSummary>(head_.summary_offset(column));
    const TableColumn& added = table_.columns[column];
    ColumnSummary summary{.nulls = is_null(added.earlier_value) ? group_.rows : 0};
    summary.greatest.fill(0xFF);
    return summary;
}

void GroupReader::turn_to(std::size_t vector) {
    if (vector == vector_) return;
    entry_ = bytes_.get<VectorEntry>(GroupHead::entry_offset(vector));
    require_sound_group(entry_.rows <= kBatchRows && entry_.id_runs > 0 && entry_.id_runs <= entry_.rows &&
                        entry_.row_bytes <= kMostVectorBytes && entry_.longest_row <= kLongestWidenedRow);
    vector_ = vector;
    located_ = {};
}

GroupReader::IdRun GroupReader::id_run(const std::byte* runs, std::size_t position) const {
    const auto stored = [&](std::size_t i) { return load<std::uint64_t>(runs + i * sizeof(std::uint64_t)); };
    const IdRun run{static_cast<RowId>(stored(position) >> 16), stored(position) & 0xFFFF,
                    position + 1 < entry_.id_runs ? stored(position + 1) & 0xFFFF : entry_.rows};
    require_sound_group(run.first_row < run.end_row && run.end_row <= entry_.rows);
    return run;
}

std::optional<RowIndex> GroupReader::find_in_vector(RowId id) {
    if (!located_.has(id)) {
        if (id < entry_.first_id || id > group_.last_id) return {};
        const std::byte* runs = view_id_runs();
        const auto begins_by_then = [&](std::size_t i) {
            return static_cast<RowId>(load<std::uint64_t>(runs + i * sizeof(std::uint64_t)) >> 16) <= id;
        };
        located_ = id_run(runs, last_position_that(entry_.id_runs, begins_by_then));
        if (!located_.has(id)) return {};
    }
    return located_.row_of(id);
}

std::size_t GroupReader::find_in_vector(std::span<const RowId> ids, RowIndex* rows) {
    std::size_t count = 0;
    while (count < ids.size() && find_in_vector(ids[count])) {
        const IdRun run = located_;
        for (; count < ids.size() && run.has(ids[count]); ++count) rows[count] = run.row_of(ids[count]);
    }
    return count;
}

RowIndex GroupReader::locate(RowId id) {
    if (!located_.has(id)) {
        const std::byte* entries = bytes_.view(0, GroupHead::entry_offset(group_.vectors));
        turn_to(last_position_that(group_.vectors, [&](std::size_t i) {
            return load<RowId>(entries + GroupHead::entry_offset(i) + offsetof(VectorEntry, first_id)) <= id;
        }));
    }
    const std::optional<RowIndex> row = find_in_vector(id);
    if (!row) fail_damaged("an index entry leads to no row");
    return *row;
}

void GroupReader::read_ids(Selection rows, RowId* out) {
    const std::byte* runs = view_id_runs();
    IdRun run;
    for (std::size_t next = 0; const RowIndex row : rows) {
        while (row >= run.end_row) run = id_run(runs, next++);
        *out++ = run.first_id + row - static_cast<RowId>(run.first_row);
    }
}

/// Null if no row of the group is marked.
const std::byte* GroupReader::marks() {
    if (!may_have_marks()) return nullptr;
    if (!marks_) marks_ = bytes_.pages().fetch(group_.marks_page);
    return marks_.body() + vector_ * kMarkBytesPerVector;
}

bool GroupReader::is_marked(RowIndex row) {
    const std::byte* bits = marks();
    return bits != nullptr && (std::to_integer<unsigned>(bits[row / 8]) >> row % 8 & 1) != 0;
}

Selection GroupReader::unmarked_rows(RowIndex* out) {
    static constexpr std::array<std::byte, kMarkBytesPerVector> kNoMarks{};
    const std::byte* bits = marks();
    if (bits == nullptr || std::memcmp(bits, kNoMarks.data(), kNoMarks.size()) == 0)
        return all_rows(entry_.rows);
    RowIndex* next = out;
    for (const RowIndex row : all_rows(entry_.rows)) {
        *next = row;
        next += ~std::to_integer<unsigned>(bits[row / 8]) >> row % 8 & 1;
    }
    return {out, next};
}

std::size_t GroupReader::start_of_piece(std::size_t column, std::size_t vector) {
    if (vector < group_.vectors) return bytes_.get<std::uint32_t>(head_.link_offset(column, vector));
    const ColumnSummary whole = summary(column);
    return std::size_t{whole.offset} + whole.bytes;
}

bool GroupReader::want(std::size_t column, std::size_t first_vector, std::size_t end_vector,
                       PageLoader& loader) {
    return !has_column(column) ||
           bytes_.want(start_of_piece(column, first_vector), start_of_piece(column, end_vector), loader);
}

Piece GroupReader::piece(std::size_t column) {
    opened_.add(column);
    return {bytes_, start_of_piece(column, vector_), table_.columns[column].type, entry_.rows};
}

ColumnSummary GroupReader::copy_piece(std::size_t column, Array<std::byte>& out) {
    const std::size_t start = start_of_piece(column, vector_);
    const std::size_t size = start_of_piece(column, vector_ + 1) - start;
    require_sound_group(size <= 2 * kMostVectorBytes);
    out.resize(out.size() + size);
    bytes_.copy(start, out.span().last(size));
    ColumnSummary own = summary(column);
    own.nulls = static_cast<std::uint32_t>(piece(column).nulls());
    return own;
}

void GroupReader::copy_id_runs(Array<std::uint64_t>& out) {
    out.resize(out.size() + entry_.id_runs);
    bytes_.copy(entry_.ids_offset, std::as_writable_bytes(out.span().last(entry_.id_runs)));
}

const SymbolTable* GroupReader::symbols_of(std::size_t column) {
    const std::size_t offset = summary(column).offset;
    if (symbols_.empty() || offset != symbols_offset_) {
        symbols_offset_ = 0;
        symbols_.resize(1);
        bytes_.copy(offset, std::as_writable_bytes(symbols_.span()));
        symbols_offset_ = offset;
    }
    return symbols_.data();
}

void GroupReader::read(std::size_t column, Selection rows, Vector& out) {
    if (rows.empty()) return out.reset(0);
    if (!has_column(column)) return out.fill(table_.columns[column].earlier_value, rows.size());
    const Piece stored = piece(column);
    stored.read(rows, out);
    if (out.type().form() != Form::kBytes || stored.nulls() == entry_.rows) return;
    const TextStream texts = stored.texts();
    texts.read(rows, texts.uses_symbols() ? symbols_of(column) : nullptr, texts_, out);
}

}  // namespace sortie::engine
