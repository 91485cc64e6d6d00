#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "executor/pipeline/drain.hpp"
#include "executor/runtime/row_packer.hpp"
#include "executor/runtime/workspace.hpp"
#include "executor/spill/spill_stream.hpp"
#include "memory/allowance.hpp"
#include "memory/generation_context.hpp"
#include "types/row_range.hpp"

// Rows kept in their order, to be read by position: a window's, the right rows of a sweep join, a recursive
// query's.
//
//   prepare()    add() ... add()    finish()    any number of cursors    clear()    add() ...
//
// Each worker packs its rows into a *page* of at most a batch. A full page stays in memory while the share
// lasts, and otherwise goes to a file. finish() lists the pages in the order of their morsels, and moves no
// row.

namespace sortie::engine {

class RowStore final : public Sink {
    struct Page {
        std::size_t morsel;
        RowRange rows;
        /// Null if it is in its writer's file, at `offset`.
        const std::byte* data;
        std::uint64_t offset;
        /// The rows back to back and then, unless they are of one size, where each starts.
        std::uint32_t bytes;
        std::uint32_t writer;
    };

public:
    /// Reads near its last position cheaply. For one thread; valid until the store next changes, or forget().
    class Cursor {
    public:
        /// It keeps about `cache_bytes` of the pages that it has read from disk, and at least one.
        explicit Cursor(const RowStore& store, std::size_t cache_bytes = 0);

        /// A row on disk is valid until the cursor leaves its page.
        RowPointer row(std::size_t position) {
            if (!rows_.has(position)) [[unlikely]]
                load(position);
            return row_in_page(position - rows_.begin);
        }

        /// Makes page() hold the row, and returns where in the page it is.
        std::size_t seek(std::size_t position) {
            if (!rows_.has(position)) [[unlikely]]
                load(position);
            if (!is_shown_) [[unlikely]]
                show();
            return position - rows_.begin;
        }
        Batch& page() { return *page_; }
        /// Those of the page that it is on.
        RowRange rows() const { return rows_; }

        /// After the store has changed.
        void forget();

    private:
        struct Cached {
            std::size_t page;
            Array<std::byte> bytes;
        };

        RowPointer row_in_page(std::size_t index) const {
            return data_ + (width_ > 0
                                ? index * width_
                                : engine::load<std::uint32_t>(starts_ + index * sizeof(std::uint32_t)));
        }
        void load(std::size_t position);
        const std::byte* read(std::size_t page);
        void show();

        const RowStore& store_;
        /// Of every row, or 0.
        std::size_t width_;
        RowRange rows_;
        const std::byte* data_ = nullptr;
        const std::byte* starts_ = nullptr;

        /// Made when first needed: a window has several cursors for each function, and few of them move.
        std::optional<Batch> page_;
        bool is_shown_ = false;
        Array<RowPointer> pointers_;
        std::size_t cache_bytes_;
        std::vector<Cached> cache_;
    };

    RowStore(std::span<const Type> types, std::size_t share, const Workspace& workspace);

    /// Not needed for one worker.
    void prepare(std::size_t workers) override;
    void add(Batch& batch, std::size_t worker, std::size_t morsel) override {
        add(batch, all_rows(batch.size()), worker, morsel);
    }
    void add(Batch& batch, Selection rows, std::size_t worker = 0, std::size_t morsel = 0);
    void finish();
    void clear();

    std::size_t size() const { return size_; }
    std::size_t largest_row() const { return largest_row_; }
    bool is_spilled() const { return is_spilled_; }
    const RowPacker& packer() const { return packer_; }
    void report(MemoryReport& report) const;

private:
    struct alignas(64) Writer {
        Writer(Context& context, SpillSpace& spill)
            : page(context), starts(context), written(context), area(spill) {}

        Array<std::byte> page;
        Array<std::uint32_t> starts;
        std::size_t morsel = 0;
        std::size_t largest_row = 0;
        /// The last page, while the kernel has it.
        Array<std::byte> written;
        SpillArea area;
        Transfer transfer{area.queue()};
        /// Cursors take turns at the area's queue.
        std::mutex reading;
    };

    void close_page(std::size_t worker);

    const Workspace& workspace_;
    mutable Context context_;
    RowPacker packer_;
    std::size_t page_rows_;
    std::size_t page_bytes_;
    mutable std::deque<Writer> writers_;

    /// Guards the rest, while rows are added.
    std::mutex mutex_;
    Allowance allowance_;
    GenerationContext chunks_;
    Array<Page> pages_;
    std::size_t held_bytes_ = 0;
    std::size_t size_ = 0;
    std::size_t largest_row_ = 0;
    bool is_spilled_ = false;
};

}  // namespace sortie::engine
