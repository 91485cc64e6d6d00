#include "storage/table/sample.hpp"

#include <random>

#include "storage/heap/overflow.hpp"
#include "types/numeric_check.hpp"

namespace sortie::engine {

Sample::Sample(const Snapshot& snapshot, const Table& table, Context& context)
    : rows(context),
      lengths(table.columns.size()),
      table_(table),
      heap_(snapshot.reader(table.heap)),
      overflow_(snapshot.reader(table.overflow)),
      memory_(&context, {.maximum = 128 * kKiB}) {}

void Sample::take(double share, const Interrupt& interrupt) {
    const Segment& heap = heap_.segment();
    const double rows_per_page = static_cast<double>(heap.rows) / heap.pages;
    const double page_share = std::min(share * std::max(rows_per_page, 1.0), 1.0);
    std::minstd_rand random;
    const auto chosen = [&](double chance) {
        return static_cast<double>(random() - 1) < chance * std::minstd_rand::max();
    };
    for (PageNumber number = 0; number < heap.pages; ++number) {
        if (!chosen(page_share) || is_known_empty(heap_.require(number))) continue;
        interrupt.check();
        const Pin pin = heap_.fetch(number);
        const HeapPage page = checked_heap_page(pin, table_.heap, table_.layout);
        for (std::size_t slot = 0; slot < page.slots(); ++slot) {
            if (!page.is_deleted(slot) && chosen(share / page_share)) add(page, slot);
        }
    }
}

void Sample::add(HeapPage page, std::size_t slot) {
    const RowLayout& layout = table_.layout;
    const std::size_t whole = page.is_stub(slot) ? page.stub(slot).bytes : layout.size_of(page.row(slot));
    const auto size = static_cast<std::uint32_t>(
        std::clamp(whole, layout.fixed_bytes(), layout.fixed_bytes() + kPageBytes));
    std::byte* row = memory_.allocate_bytes(size);
    if (page.is_stub(slot)) {
        LongRowReader(overflow_, page.stub(slot)).read(0, {row, size});
        if (!has_well_formed_numerics(layout, row)) fail_damaged("a long row is malformed");
    } else {
        std::memcpy(row, page.row(slot), size);
    }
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
