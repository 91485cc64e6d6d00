#pragma once

#include <variant>

#include "executor/runtime/operator.hpp"
#include "executor/runtime/row_packer.hpp"
#include "executor/sort/key_sort.hpp"
#include "executor/sort/sort_space.hpp"
#include "memory/free_list_context.hpp"
#include "planner/estimate/block_sizing.hpp"

namespace sortie::engine {

/// The rows that one thread of a sort holds in memory: each copied once, and a pointer to each.
class RowBuffer {
public:
    RowBuffer(const RowPacker& packer, SortSpace& space, Context& context, const SortMemoryPlan& plan,
              SortAllocator allocator);

    /// Copies the first of `rows`, as many as fit, and returns how many. An empty buffer takes one.
    std::size_t add(Batch& batch, Selection rows);
    /// Keeps the first `count` rows. Only a free list can reuse the memory of the rest.
    void truncate(std::size_t count);
    void clear();
    /// Gives back what was taken on an estimate and is unused, if sorting would otherwise not fit.
    void make_room_to_sort();
    /// Gives back everything. The buffer must be clear.
    void release();

    Array<RowPointer>& rows() { return rows_; }
    std::size_t row_bytes() const { return row_bytes_; }
    void report(MemoryReport& report) const;

private:
    template <class Chunks>
    std::size_t add_to(Chunks& chunks, Batch& batch, Selection rows);
    void reserve_pointers(std::size_t count, std::size_t most);
    void trim();

    const RowPacker& packer_;
    SortSpace& space_;
    Context& context_;
    SortMemoryPlan plan_;
    std::variant<GenerationContext, FreeListContext> chunks_;
    Array<RowPointer> rows_;
    std::size_t row_bytes_ = 0;
    std::size_t most_row_bytes_ = 0;
};

/// Sorts with scratch space from `context`, which it gives back.
void sort_rows(std::span<RowPointer> rows, const RowOrder& order, Context& context, const Crew& crew);

}  // namespace sortie::engine
