#pragma once

#include <random>
#include <vector>

#include "memory/array.hpp"
#include "memory/generation_context.hpp"
#include "storage/catalog/table.hpp"
#include "storage/table/row_assembler.hpp"
#include "storage/table/table_scan.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// Rows from all over a table, in its order. Long ones are cut short.
class Sample {
public:
    Sample(const Snapshot& snapshot, const Table& table, Context& context);

    /// Takes each row with the same chance, looking only at the pages and vectors that a chosen row falls on.
    void take(double share, const Interrupt& interrupt);

    Array<RowPointer> rows;
    /// For each column, the sum of its values' true lengths.
    std::vector<double> lengths;

private:
    bool is_chosen(double chance);
    void take_of_page(PageNumber number, double share);
    void take_of_sealed(const TableMorsel& morsel, double share);
    /// `fill` copies the start of a row of `whole` bytes.
    template <class Fill>
    void add(std::size_t whole, Fill fill);
    void add(RowPointer row);

    const Snapshot& snapshot_;
    const Table& table_;
    SegmentReader heap_;
    SegmentReader overflow_;
    GenerationContext memory_;
    TableScan scan_;
    RowAssembler assembler_;
    std::minstd_rand random_;
};

}  // namespace sortie::engine
