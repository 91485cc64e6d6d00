#pragma once

#include "storage/catalog/table.hpp"
#include "storage/columns/encoded_group.hpp"
#include "storage/columns/group_list.hpp"
#include "types/interrupt.hpp"

namespace sortie::engine {

/// What a statement lends to the sealing that it causes.
struct SealingMeans {
    Context& memory;
    const Interrupt& interrupt;
    /// Calls task(0) to task(count - 1), perhaps on several threads, and returns when all are done.
    std::function<void(std::size_t count, const std::function<void(std::size_t)>& task)> run_tasks;
    /// For tests: everything is sealed at once, into tiny groups.
    bool is_forced = false;
};

/// Of the rows that are made into one group. They are held twice, packed and encoded, beside the statement's
/// own work.
inline std::size_t most_group_bytes(const Context& memory) { return memory.budget().limit() / 12; }

/// Makes groups of rows that come in the order of their ids, and adds them to a table's list.
/// A group is as large as the memory limit lets it be.
class GroupBuilder {
public:
    /// The sizes are about those of all the rows to come.
    GroupBuilder(WriteTransaction& transaction, const Table& table, const SealingMeans& means,
                 std::size_t rows, std::size_t bytes);

    /// Copies the row, which is in the table's layout and no longer than kLongestWidenedRow.
    void add(RowId id, RowPointer row);
    /// After the last row.
    void finish();

private:
    void write_group();
    void choose_symbols(const Field& field, std::span<const RowPointer> first_rows,
                        EncodedGroup& encoded) const;

    WriteTransaction& transaction_;
    const Table& table_;
    const SealingMeans& means_;
    GroupListWriter list_;
    SegmentWriter pages_;
    std::size_t rows_per_vector_;
    std::size_t most_vectors_;

    Array<std::byte> rows_;
    std::vector<VectorEntry> vectors_;
    /// Those of all vectors, as they will be stored.
    Array<std::uint64_t> id_runs_;
    RowId last_id_ = 0;
};

}  // namespace sortie::engine
