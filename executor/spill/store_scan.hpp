#pragma once

#include "executor/pipeline/site.hpp"
#include "executor/pipeline/stage.hpp"
#include "executor/spill/row_store.hpp"
#include "types/batch_size.hpp"

// A finished RowStore as the source of a pipeline.

namespace sortie::engine {

/// Gives a range of a store's rows, as many at a time as lie together.
class StoreReader {
public:
    StoreReader(const RowStore& store, Context& context)
        : cursor_(store), part_(store.packer().types(), context) {}

    void open(RowRange rows) { unread_ = rows; }
    /// Of the next row.
    std::size_t position() const { return unread_.begin; }
    /// After the store has changed.
    void forget() { cursor_.forget(); }

    Batch* next(std::size_t most = kBatchRows) {
        if (unread_.empty()) return nullptr;
        const std::size_t first = cursor_.seek(unread_.begin);
        Batch& page = cursor_.page();
        const std::size_t count = std::min({page.size() - first, unread_.size(), most});
        unread_.begin += count;
        if (count == page.size()) return &page;
        part_.select(page, all_rows(first + count).subspan(first));
        return &part_;
    }

private:
    RowStore::Cursor cursor_;
    RowRange unread_;
    Batch part_;
};

/// Cuts so many rows into morsels. Thread-safe.
class RangeDealer {
public:
    void restart(std::size_t rows, const Site& site) {
        constexpr std::size_t kRowsPerMorsel = 16 * kBatchRows;
        rows_ = rows;
        size_ = site.rows_per_morsel(kRowsPerMorsel, rows);
        morsels_.restart((rows + size_ - 1) / size_);
    }

    /// Opens the reader at the morsel that it returns.
    std::optional<std::size_t> deal(auto& reader) {
        const std::optional<std::size_t> morsel = morsels_.take();
        if (morsel) reader.open({*morsel * size_, std::min((*morsel + 1) * size_, rows_)});
        return morsel;
    }

private:
    std::size_t rows_ = 0;
    std::size_t size_ = 1;
    MorselCounter morsels_;
};

/// The store must outlive it.
class StoreScan final : public SingleWaveStage {
public:
    StoreScan(const RowStore& store, const Site& site) : store_(store), site_(site) {}

    Lane open(const Worker&) override { return lane_of<Reader>(*this); }

private:
    class Reader final : public Source {
    public:
        explicit Reader(StoreScan& scan) : scan_(scan), rows_(scan.store_, scan.site_.workspace.context) {}

        std::optional<std::size_t> take_morsel() override { return scan_.ranges_.deal(rows_); }
        Batch* next() override {
            scan_.site_.workspace.interrupt.check();
            return rows_.next();
        }

    private:
        StoreScan& scan_;
        StoreReader rows_;
    };

    std::size_t start() override {
        ranges_.restart(store_.size(), site_);
        return site_.workers_for(store_.size(), site_.plan.estimate.width);
    }

    const RowStore& store_;
    Site site_;
    RangeDealer ranges_;
};

}  // namespace sortie::engine
