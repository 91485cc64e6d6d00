#include "storage/table/row_fetcher.hpp"

#include "types/batch_size.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kShortestRun = 3;  // fewer neighbouring pages are not worth reading together
// So many rows of one vector are a batch of their own, which then needs no copying together.
constexpr std::size_t kRowsWorthABatch = 64;

}  // namespace

RowFetcher::SealedSide::SealedSide(const Snapshot& snapshot, const Table& table, Context& context)
    : groups(snapshot.reader(table.sealed->groups)),
      reader(snapshot, table, context),
      places(context),
      place_numbers(context),
      positions(context) {}

RowFetcher::RowFetcher(const Snapshot& snapshot, const Table& table, const WantedFields& wanted,
                       Context& context, PageLoader* loader)
    : snapshot_(snapshot),
      table_(table),
      loader_(loader),
      has_groups_(table.sealed.has_value()),
      window_(snapshot, table, table.heap, wanted, context),
      rows_(context) {}

void RowFetcher::clear() {
    window_.clear();
    rows_.clear();
    sealed_bytes_ = 0;
    has_packed_rows_ = false;
    if (!sealed_) return;
    sealed_->places.clear();
    sealed_->reader.free_texts();
    if (sealed_->revisions) sealed_->revisions->clear();
}

ScannedRows RowFetcher::fetch(std::span<const RowId> ids) {
    clear();
    rows_.reserve(ids.size());
    const std::optional<PageNumber> run = load_run(ids);
    if (!run && loader_ != nullptr && ids.size() > 1) load_heap_pages(ids);
    for (bool has_room = true; has_room && rows_.size() < ids.size();)
        has_room = run || is_in_heap(ids[rows_.size()]) ? add_heap_rows(ids, run) : add_sealed_rows(ids);

    ids = ids.first(rows_.size());
    if (!sealed_ || sealed_->places.empty()) return {rows_.span(), ids, run && window_.caches_runs()};
    if (sealed_->places.size() > 1 || has_packed_rows_)
        return {.ids = ids, .columns = this, .positions = all_rows(ids.size())};

    sealed_->reader.open(sealed_->places[0].group);
    sealed_->reader.turn_to(sealed_->places[0].vector);
    const Selection positions = sealed_->positions.span().first(ids.size());
    const Selection first_rows = all_rows(ids.size());
    return {.ids = ids,
            .columns = &sealed_->reader,
            .positions = std::ranges::equal(positions, first_rows) ? first_rows : positions};
}

/// If the first rows lie on a run of neighbouring pages, loads it and returns its first page.
std::optional<PageNumber> RowFetcher::load_run(std::span<const RowId> ids) {
    if (ids.size() < kShortestRun || !is_in_heap(ids[0])) return {};
    PageNumber lowest = page_of(ids[0]);
    PageNumber highest = lowest;
    for (const RowId id : ids) {
        const PageNumber page = page_of(id);
        if (page >= lowest && page <= highest) continue;
        if (highest - lowest + 1 == HeapWindow::kLongestRun || (page != highest + 1 && page != lowest - 1) ||
            !is_in_heap(id))
            break;
        (page > highest ? highest : lowest) = page;
    }
    if (highest - lowest + 1 < kShortestRun) return {};
    window_.load_run(lowest, highest - lowest + 1);
    return lowest;
}

// Looking for pages that are in the pool only costs time, so in both of these the first row speaks for all.

void RowFetcher::load_heap_pages(std::span<const RowId> ids) {
    SegmentReader& heap = window_.pages();
    if (!heap.has(page_of(ids[0])) || heap.pool().find(heap.locate(page_of(ids[0])).place)) return;
    for (const RowId id : ids.first(std::min(ids.size(), HeapWindow::kMostPages))) {
        if (!heap.has(page_of(id)) || !loader_->want(heap.locate(page_of(id)))) break;
    }
    loader_->load();
}

/// Returns for how many of the rows it need not be called again.
std::size_t RowFetcher::load_pieces(std::size_t column, Selection rows) {
    constexpr std::size_t kRowsSpokenFor = 16;
    std::size_t count = 0;
    for (; count < rows.size() && (count == 0 || !loader_->is_idle()); ++count) {
        if (rows_[rows[count]] != nullptr) continue;
        const Place& place = sealed_->places[sealed_->place_numbers[rows[count]]];
        sealed_->reader.open(place.group);
        if (!sealed_->reader.want(column, place.vector, place.vector + 1, *loader_)) break;
    }
    loader_->load();
    return std::max(count, kRowsSpokenFor);
}

/// Those of one page.
bool RowFetcher::add_heap_rows(std::span<const RowId> ids, std::optional<PageNumber> run) {
    std::size_t count = rows_.size();
    const PageNumber number = page_of(ids[count]);
    if (run && number - *run >= window_.size()) return false;
    const std::optional<HeapPage> page = run ? window_.page(number - *run) : window_.add(number);
    if (!page) return false;
    bool has_room = true;
    for (RowPointer* out = rows_.data(); has_room && count < ids.size() && page_of(ids[count]) == number;) {
        page->require(slot_of(ids[count]));
        out[count] = window_.row(*page, slot_of(ids[count]));
        has_room = out[count] != nullptr;
        count += has_room;
    }
    has_packed_rows_ |= count > rows_.size();
    rows_.resize(count);
    return has_room;
}

/// Those of one vector.
bool RowFetcher::add_sealed_rows(std::span<const RowId> ids) {
    if (!sealed_) sealed_.emplace(snapshot_, table_, rows_.context());
    auto& [groups, reader, revisions, places, place_numbers, positions] = *sealed_;
    place_numbers.resize(ids.size());
    positions.resize(ids.size());

    const std::size_t first = rows_.size();
    if (reader.group().rows == 0 || !reader.group().covers(ids[first]))
        reader.open(groups[groups.require(ids[first])]);
    reader.locate(ids[first]);
    const Place place{reader.group(), reader.vector()};
    const VectorEntry entry = reader.entry();
    const std::size_t end = first + reader.find_in_vector(ids.subspan(first), &positions[first]);
    std::fill(&place_numbers[first], place_numbers.data() + end, static_cast<RowIndex>(places.size()));
    rows_.resize(end);
    std::fill(&rows_[first], rows_.end(), nullptr);

    std::size_t revised = 0;
    for (std::size_t at = first; reader.may_have_marks() && at < rows_.size(); ++at) {
        if (!reader.is_marked(positions[at])) continue;
        if (!revisions) revisions = std::make_unique<RevisionReader>(snapshot_, table_, rows_.context());
        rows_[at] = revisions->find(ids[at]);
        revised += rows_[at] != nullptr;
        if (rows_[at] == nullptr) rows_.resize(at);
    }
    const bool has_room = rows_.size() == end;
    const std::size_t unmarked = rows_.size() - first - revised;
    has_packed_rows_ |= revised > 0;
    if (unmarked > 0) places.push_back(place);
    sealed_bytes_ += std::min<std::size_t>(unmarked * entry.longest_row, entry.row_bytes);
    return has_room && unmarked < kRowsWorthABatch && sealed_bytes_ < kBytesPerBatch / 2;
}

void RowFetcher::read(std::size_t column, Selection rows, Vector& out) {
    const Field& field = table_.layout.fields()[column];
    out.reset(rows.size());
    Vector part(field.type, rows_.context());
    for (std::size_t begin = 0, end = 0, loaded = 0; begin < rows.size(); begin = end) {
        if (loader_ != nullptr && begin >= loaded) loaded = begin + load_pieces(column, rows.subspan(begin));
        if (const RowPointer packed = rows_[rows[begin]]) {
            field.decode({&packed, 1}, part);
            ++end;
        } else {
            const RowIndex number = sealed_->place_numbers[rows[begin]];
            std::array<RowIndex, kBatchRows> positions;
            for (; end < rows.size() && rows_[rows[end]] == nullptr &&
                   sealed_->place_numbers[rows[end]] == number;
                 ++end)
                positions[end - begin] = sealed_->positions[rows[end]];
            sealed_->reader.open(sealed_->places[number].group);
            sealed_->reader.turn_to(sealed_->places[number].vector);
            sealed_->reader.read(column, {positions.data(), end - begin}, part);
        }
        for (std::size_t i = begin; i < end; ++i) out.set(i, part, i - begin);
    }
}

}  // namespace sortie::engine
