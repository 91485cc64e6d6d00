#pragma once

#include "executor/runtime/operator.hpp"
#include "executor/runtime/row_packer.hpp"
#include "executor/runtime/workspace.hpp"
#include "executor/spill/spill_stream.hpp"
#include "memory/allowance.hpp"
#include "memory/generation_context.hpp"

namespace sortie::engine {

/// Rows kept in the order they came, to be read by position, as a window's are.
/// The newest are in memory; older ones move to a file, in pages, when the share is used up.
class RowStore {
public:
    /// Reads near its last position cheaply. Valid until the store next changes, or forget().
    class Cursor {
    public:
        explicit Cursor(RowStore& store);

        /// Makes page() hold the row, and returns where in the page it is.
        std::size_t seek(std::size_t position) {
            if (position - first_ >= size_) [[unlikely]]
                load(position);
            return position - first_;
        }
        Batch& page() { return *page_; }
        /// After the store has changed.
        void forget() { size_ = 0; }

    private:
        void load(std::size_t position);
        void show(std::span<const RowPointer> rows);

        RowStore& store_;
        /// Made when first needed: a window has several cursors for each function, and few of them move.
        std::optional<Batch> page_;
        std::size_t size_ = 0;
        std::size_t first_ = 0;
        Array<std::byte> bytes_;
        Array<RowPointer> rows_;
    };

    RowStore(std::span<const Type> types, std::size_t share, const Workspace& workspace);

    void add(Batch& batch, Selection rows);
    void clear();
    std::size_t size() const { return spilled_rows_ + rows_.size(); }
    std::size_t largest_row() const { return largest_row_; }
    void report(MemoryReport& report) const;

private:
    struct Page {
        std::size_t first_row;
        SpilledRows::Extent extent;
    };

    void spill();

    const QuerySettings& settings_;
    Context context_;
    Allowance allowance_;
    RowPacker packer_;
    std::size_t page_bytes_;
    GenerationContext chunks_;
    Array<RowPointer> rows_;
    std::size_t row_bytes_ = 0;
    std::size_t largest_row_ = 0;
    SpillArea area_;
    Array<Page> pages_;
    std::size_t spilled_rows_ = 0;
};

}  // namespace sortie::engine
