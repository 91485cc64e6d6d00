#pragma once

#include <list>

#include "executor/hash/group_table.hpp"
#include "executor/sort/sorter.hpp"
#include "executor/spill/row_store.hpp"

// All the rows that a recursive UNION has given, so that it gives none twice.
//
// They go into a hash table until that is full. Later ones are kept in sorted *runs*: an iteration's rows are
// sorted, looked for in each run, and those that are new become another. Runs of like size are merged, so
// there are few. An iteration then costs what its own rows do, and not a pass over all the earlier ones.

namespace sortie::engine {

class SeenRows final : public Sink {
public:
    SeenRows(std::span<const Type> types, std::size_t share, const Workspace& workspace);

    /// Begins an iteration, whose new rows go to `fresh`.
    void start(RowStore& fresh) { fresh_ = &fresh; }
    void prepare(std::size_t /*workers*/) override {}
    void add(Batch& batch, std::size_t worker, std::size_t morsel) override;
    void finish();

    void report(MemoryReport& report) const;

private:
    struct Run {
        Run(std::span<const Type> types, std::size_t share, const Workspace& workspace)
            : rows(types, share, workspace), cursor(rows, share / 4) {}

        RowStore rows;
        RowStore::Cursor cursor;
        /// Where the last search ended.
        std::size_t position = 0;
    };

    bool has_room_for(Batch& batch);
    void add_run();
    bool is_in_a_run(RowPointer row);
    void merge_runs();
    Run& new_run();

    std::vector<Type> types_;
    const Workspace& workspace_;
    std::size_t run_share_;
    RowPacker packer_;
    RowOrder order_;
    RowStore* fresh_ = nullptr;

    std::mutex mutex_;
    Context context_;
    Allowance allowance_;
    GroupTable table_;
    bool is_full_ = false;

    Sorter sorter_;
    /// The newest is first.
    std::list<Run> runs_;
    MemoryReport merged_runs_;
};

}  // namespace sortie::engine
