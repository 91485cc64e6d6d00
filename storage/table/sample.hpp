#pragma once

#include <vector>
#include "memory/array.hpp"
#include "memory/generation_context.hpp"
#include "storage/catalog/table.hpp"
#include "storage/heap/heap_page.hpp"
#include "storage/pager/snapshot.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Rows from all over a table, in its order. Long ones are cut short.
class Sample {
public:
    Sample(const Snapshot& snapshot, const Table& table, Context& context);

    /// Takes each slot with the same chance, looking only at the pages that a chosen slot falls on.
    void take(double share, const Interrupt& interrupt);

    Array<RowPointer> rows;
    /// For each column, the sum of its values' true lengths.
    std::vector<double> lengths;

private:
    void add(HeapPage page, std::size_t slot);

    const Table& table_;
    SegmentReader heap_;
    SegmentReader overflow_;
    GenerationContext memory_;
};

}  // namespace sortie::engine
