#include "executor/sort/row_buffer.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kScratchBytesPerRow = kScratchWordsPerRow * sizeof(Word);
constexpr std::size_t kRowsSortedOnStack = 256;  // so that a small group allocates nothing

std::size_t taken_by(const GenerationContext&, std::size_t bytes) { return bytes; }
std::size_t taken_by(const FreeListContext&, std::size_t bytes) {
    return FreeListContext::chunk_bytes(bytes);
}

std::size_t minus(std::size_t a, std::size_t b) { return a - std::min(a, b); }

}  // namespace

RowBuffer::RowBuffer(const RowPacker& packer, SortSpace& space, Context& context, const SortMemoryPlan& plan,
                     SortAllocator allocator)
    : packer_(packer),
      space_(space),
      context_(context),
      plan_(plan),
      chunks_(std::in_place_type<GenerationContext>, &context, plan.blocks),
      rows_(context) {
    if (allocator == SortAllocator::kFreeList) chunks_.emplace<FreeListContext>(&context, plan.blocks);
}

std::size_t RowBuffer::add(Batch& batch, Selection rows) {
    return std::visit([&](auto& chunks) { return add_to(chunks, batch, rows); }, chunks_);
}

template <class Chunks>
std::size_t RowBuffer::add_to(Chunks& chunks, Batch& batch, Selection rows) {
    RowSizes sizes;
    packer_.measure(batch, rows, sizes.data());
    std::size_t count = rows.size();
    std::size_t bytes = row_bytes_;
    for (std::size_t i = 0; i < count; ++i) bytes += taken_by(chunks, sizes[i]);

    const auto needed = [&] { return bytes + kArrayBytesPerSortedRow * (rows_.size() + count); };
    const std::size_t room =
        space_.room_for(std::max(needed(), plan_.blocks.initial + kArrayBytesPerSortedRow * plan_.rows));
    // A free list can fill up with chunks of sizes that no longer come.
    if (!rows_.empty() && chunks.bytes() > space_.physical_room()) return 0;
    while (needed() > room && count > (rows_.empty() ? 1 : 0)) bytes -= taken_by(chunks, sizes[--count]);
    if (count == 0) return 0;

    // What is left is divided between rows and arrays as these rows divide it.
    const std::size_t total = rows_.size() + count;
    const std::size_t width = bytes / total + 1;
    reserve_pointers(total, total + minus(room, needed()) / (width + kArrayBytesPerSortedRow));
    const std::size_t left = minus(space_.physical_room(),
                                   chunks.bytes() + (bytes - row_bytes_) + kArrayBytesPerSortedRow * total);
    std::size_t largest_block = (bytes - row_bytes_) + left / (width + kArrayBytesPerSortedRow) * width;

    auto** targets = const_cast<std::byte**>(rows_.end());
    bool is_allocated = false;
    if constexpr (std::is_same_v<Chunks, GenerationContext>)
        is_allocated = chunks.allocate_each({sizes.data(), count}, bytes - row_bytes_, targets);
    for (std::size_t i = 0; !is_allocated && i < count; ++i) {
        targets[i] = chunks.allocate_bytes(sizes[i], largest_block);
        largest_block -= taken_by(chunks, sizes[i]);
    }
    packer_.pack(batch, rows.first(count), sizes.data(), targets);
    rows_.resize(total);
    row_bytes_ = bytes;
    most_row_bytes_ = std::max(most_row_bytes_, bytes);
    return count;
}

void RowBuffer::reserve_pointers(std::size_t count, std::size_t most) {
    if (count <= rows_.capacity()) return;
    const std::size_t wanted = std::max({count, plan_.rows, 2 * rows_.capacity()});
    const std::size_t capacity = std::min(wanted, most + most / 8);
    if (context_.bytes() + capacity * sizeof(RowPointer) > space_.physical_room()) trim();
    rows_.reserve(capacity);
}

void RowBuffer::make_room_to_sort() {
    if (context_.bytes() + BlockCache::round_up(rows_.size() * kScratchBytesPerRow) <= space_.physical_room())
        return;
    trim();
    rows_.shrink_to_fit();
}

void RowBuffer::trim() {
    std::visit([](auto& chunks) { chunks.trim(); }, chunks_);
}

void RowBuffer::truncate(std::size_t count) {
    if (auto* chunks = std::get_if<FreeListContext>(&chunks_)) {
        for (const RowPointer row : rows_.span().subspan(count)) {
            const std::size_t size = packer_.layout().size_of(row);
            row_bytes_ -= taken_by(*chunks, size);
            chunks->deallocate(const_cast<std::byte*>(row), size);
        }
    }
    rows_.resize(count);
}

void RowBuffer::clear() {
    rows_.clear();
    row_bytes_ = 0;
    std::visit([](auto& chunks) { chunks.reset(); }, chunks_);
}

void RowBuffer::release() {
    trim();
    rows_.release();
}

void RowBuffer::report(MemoryReport& report) const {
    report.row_bytes += most_row_bytes_;
    std::visit(
        [&](const auto& chunks) {
            report.blocks_allocated += chunks.blocks_allocated();
            report.block_bytes += chunks.block_bytes_allocated();
        },
        chunks_);
}

void sort_rows(std::span<RowPointer> rows, const RowOrder& order, Context& context, const Crew& crew) {
    if (rows.size() <= kRowsSortedOnStack) {
        std::array<Word, kRowsSortedOnStack * kScratchWordsPerRow> scratch;
        return sort_rows(rows, order, scratch, crew);
    }
    const Array<Word> scratch(context, rows.size() * kScratchWordsPerRow);
    sort_rows(rows, order, scratch.span(), crew);
}

}  // namespace sortie::engine
