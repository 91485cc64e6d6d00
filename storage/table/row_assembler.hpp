#pragma once

#include "storage/catalog/table.hpp"
#include "storage/heap/heap_scan.hpp"

namespace sortie::engine {

/// Makes packed rows of sealed ones, for whatever works on rows as a heap has them.
class RowAssembler {
public:
    /// The columns that are not wanted come out NULL.
    RowAssembler(const Table& table, const WantedFields& wanted, Context& context)
        : layout_(table.layout), wanted_(wanted), bytes_(context), rows_(context) {}

    /// Valid until the next call.
    std::span<const RowPointer> assemble(ColumnSource& source, Selection rows);
    std::span<const RowPointer> rows_of(const ScannedRows& scanned) {
        return scanned.columns != nullptr ? assemble(*scanned.columns, scanned.positions) : scanned.rows;
    }

private:
    const RowLayout& layout_;
    WantedFields wanted_;
    std::vector<Vector> vectors_;
    std::vector<const Vector*> columns_;
    Array<std::byte> bytes_;
    Array<std::byte*> rows_;
};

}  // namespace sortie::engine
