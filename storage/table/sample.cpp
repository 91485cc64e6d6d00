#include "storage/table/sample.hpp"

#include "storage/heap/overflow.hpp"
#include "storage/heap/page_layouts.hpp"
#include "types/numeric_check.hpp"

namespace sortie::engine {

Sample::Sample(const Snapshot& snapshot, const Table& table, Context& context)
    : rows(context),
      lengths(table.columns.size()),
      snapshot_(snapshot),
      table_(table),
      heap_(snapshot.reader(table.heap)),
      overflow_(snapshot.reader(table.overflow)),
      memory_(&context, {.maximum = 128 * kKiB}),
      scan_(snapshot, table, context, false),
      assembler_(table, WantedFields::all(), context) {}

bool Sample::is_chosen(double chance) {
    return static_cast<double>(random_() - 1) < chance * std::minstd_rand::max();
}

void Sample::take(double share, const Interrupt& interrupt) {
    const Segment& heap = heap_.segment();
    for (TableMorsels morsels(snapshot_, table_, 1, 1);
         const std::optional<TableMorsel> morsel = morsels.take();) {
        const GroupRecord& group = morsel->group;
        const bool is_page = morsel->kind == TableMorsel::Kind::kHeap;
        const double rows_in_it = is_page ? static_cast<double>(heap.rows) / heap.pages_in_use()
                                  : morsel->kind == TableMorsel::Kind::kRevisions
                                      ? group.revised
                                      : group.rows / group.vectors;
        const double chance = std::min(share * std::max(rows_in_it, 1.0), 1.0);
        if (!is_chosen(chance)) continue;
        interrupt.check();
        is_page ? take_of_page(static_cast<PageNumber>(morsel->first), share / chance)
                : take_of_sealed(*morsel, share / chance);
    }
}

void Sample::take_of_page(PageNumber number, double share) {
    const Pin pin = heap_.fetch(number);
    PageLayouts layouts(table_);
    const HeapPage page = layouts.checked_page(pin, table_.heap, heap_.locate(number));
    Array<std::byte> widened(rows.context());
    for (std::size_t slot = 0; slot < page.slots(); ++slot) {
        if (page.is_deleted(slot) || !is_chosen(share)) continue;
        if (!layouts.is_current(page.layout_number())) {
            if (page.is_stub(slot)) continue;  // it could be widened only whole
            widened.clear();
            layouts.widen(page.layout_number(), page.row(slot), widened);
            add(widened.data());
            continue;
        }
        if (!page.is_stub(slot)) {
            add(page.row(slot));
            continue;
        }
        add(page.stub(slot).bytes, [&](std::span<std::byte> start) {
            LongRowReader(overflow_, page.stub(slot)).read(0, start);
            if (!has_well_formed_numerics(table_.layout, start.data()))
                fail_damaged("a long row is malformed");
        });
    }
}

void Sample::take_of_sealed(const TableMorsel& morsel, double share) {
    // The gaps between chosen rows are drawn, which takes fewer draws than there are rows.
    std::geometric_distribution<std::size_t> gap(std::min(share, 0.999));
    scan_.seek(morsel);
    for (ScannedRows scanned; (scanned = scan_.next()).size() > 0;) {
        std::array<RowIndex, kBatchRows> chosen;
        std::size_t count = 0;
        for (std::size_t at = 0; (at += share < 1 ? gap(random_) : 0) < scanned.size(); ++at) {
            if (scanned.columns == nullptr) add(scanned.rows[at]);
            if (scanned.columns != nullptr) chosen[count++] = scanned.positions[at];
        }
        if (count == 0) continue;
        for (const RowPointer row : assembler_.assemble(*scanned.columns, {chosen.data(), count})) add(row);
    }
}

void Sample::add(RowPointer row) {
    add(table_.layout.size_of(row),
        [&](std::span<std::byte> start) { std::memcpy(start.data(), row, start.size()); });
}

template <class Fill>
void Sample::add(std::size_t whole, Fill fill) {
    const RowLayout& layout = table_.layout;
    const auto size = static_cast<std::uint32_t>(
        std::clamp(whole, layout.fixed_bytes(), layout.fixed_bytes() + kPageBytes));
    std::byte* row = memory_.allocate_bytes(size);
    fill({row, size});
    auto start = static_cast<std::uint32_t>(layout.fixed_bytes());
    for (const Field& field : layout.fields()) {
        if (field.type.form() != Form::kBytes) continue;
        const std::uint32_t end = std::max(load<std::uint32_t>(row + field.offset), start);
        lengths[field.index] += end - std::exchange(start, end);
        store(row + field.offset, std::min(end, size));
    }
    rows.push_back(row);
}

}  // namespace sortie::engine
