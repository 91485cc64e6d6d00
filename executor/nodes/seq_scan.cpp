// Reads a table in the order of its rows. A morsel is a few heap pages or a few vectors of a group.
//
// If a sort above wants only its first rows and those lie at the table's end, as the latest events do, it
// starts there. Otherwise each row would be better than all before it, and none could be dropped.
#include "executor/nodes/bound_values.hpp"
#include "executor/nodes/stages.hpp"
#include "executor/nodes/table_rows.hpp"
#include "executor/sort/row_order.hpp"
#include "storage/catalog/catalog.hpp"
#include "storage/table/table_scan.hpp"

namespace sortie::engine {
namespace {

/// Under force_parallel, each page of a small table is cut before these of its rows.
constexpr std::array<std::size_t, 5> kForcedCuts{0, 1, 3, 8, SIZE_MAX};
constexpr std::size_t kMostPagesCut = 4;
// A column's neighbouring vectors share pages, so one worker should have several.
constexpr std::size_t kMostVectorsPerMorsel = 30;
constexpr std::size_t kFewestMorselsPerWorker = 24;  // so that they end at about the same time

class SeqScanStage final : public SingleWaveStage {
public:
    SeqScanStage(const Site& site, const Snapshot& snapshot, const ScanHints& hints, Progress& progress)
        : site_(site), scan_(*site.plan.as<physical::HeapScan>()), snapshot_(snapshot), progress_(progress) {
        for (const ScanHint& hint : hints) {
            if (hint.column.source != &site.plan) continue;
            if (hint.bounds) hints_.push_back(hint);
            if (hint.best_first) best_first_ = {scan_.fields[hint.column.position], *hint.best_first};
        }
    }

    Lane open(const Worker&) override { return lane_of<Reader>(*this); }

private:
    struct Morsel {
        std::size_t number = 0;
        TableMorsel stretch;
        /// Under force_parallel, which cut of it.
        std::optional<std::size_t> part;
        /// Finding it failed, which is for its reader to tell.
        std::exception_ptr failure;
    };

    class Reader final : public Source {
    public:
        explicit Reader(SeqScanStage& stage)
            : stage_(stage),
              loader_(*stage.snapshot_.pool, stage.site_.workspace.spill, stage.site_.workspace.context),
              scan_(stage.snapshot_, *stage.scan_.table, stage.site_.workspace.context,
                    stage.scan_.with_row_id, WantedFields(stage.scan_.fields), &loader_),
              rows_(stage.site_) {}

        std::optional<std::size_t> take_morsel() override {
            morsel_ = stage_.take_morsel();
            is_begun_ = false;
            position_ = 0;
            return morsel_ ? std::optional(morsel_->number) : std::nullopt;
        }

        Batch* next() override {
            if (morsel_->failure) std::rethrow_exception(morsel_->failure);
            if (!std::exchange(is_begun_, true)) scan_.seek(morsel_->stretch);
            while (true) {
                stage_.site_.workspace.interrupt.check();
                if (Batch* batch = rows_.take()) return batch;
                refresh_sieve();
                const ScannedRows scanned = scan_.next();
                stage_.progress_.update(stage_.site_.plan, [&] { return stage_.share_taken_.load(); });
                if (scanned.size() == 0) return nullptr;
                rows_.assign(morsel_->part ? own_part(scanned, *morsel_->part) : scanned);
            }
        }

    private:
        void refresh_sieve() {
            std::size_t version = 1;
            for (const ScanHint& hint : stage_.hints_) version += hint.bounds->version();
            if (std::exchange(sieve_version_, version) == version) return;
            const auto add = [&](const ColumnBounds& test) {
                scan_.sieve().add(test, stage_.scan_.table->columns[test.column].type);
            };
            scan_.sieve().clear();
            for (const ScanHint& hint : stage_.hints_) {
                if (hint.bounds->version() == 0) continue;
                LearnedBounds::Range range = hint.bounds->range();
                add({stage_.scan_.fields[hint.column.position], std::move(range.least),
                     std::move(range.greatest), hint.bounds->wants_nulls()});
            }
            std::ranges::for_each(stage_.tests_, add);
        }

        ScannedRows own_part(const ScannedRows& scanned, std::size_t part) {
            const auto cut = [&](std::size_t which) {
                return std::min(kForcedCuts[which] - std::min(kForcedCuts[which], position_), scanned.size());
            };
            const ScannedRows own = scanned.part(cut(part), cut(part + 1));
            position_ += scanned.size();
            return own;
        }

        SeqScanStage& stage_;
        PageLoader loader_;
        TableScan scan_;
        TableRows rows_;
        std::optional<Morsel> morsel_;
        bool is_begun_ = false;
        std::size_t position_ = 0;
        std::size_t sieve_version_ = 0;
    };

    std::size_t start() override {
        tests_ = evaluate_bounds(scan_.bounds, site_.environment);
        const Segment& heap = snapshot_.segments[scan_.table->heap];
        const bool is_forced = site_.workspace.settings.force_parallel;
        cuts_pages_ = is_forced && heap.pages_in_use() <= kMostPagesCut;
        const RowCounts counts = count_rows(snapshot_, *scan_.table);
        rows_ = static_cast<double>(counts.rows);
        const std::size_t workers =
            workers_for_table(site_, snapshot_, static_cast<double>(counts.pages_as_rows * kPageBytes));
        const std::size_t vectors = counts.sealed_rows / kBatchRows / workers / kFewestMorselsPerWorker;
        stretches_.emplace(snapshot_, *scan_.table, is_forced ? 1 : pages_per_batch(heap),
                           is_forced || site_.pipeline.is_streamed
                               ? 1
                               : std::clamp<std::size_t>(vectors, 1, kMostVectorsPerMorsel));
        if (best_first_ && runs_against(snapshot_, *scan_.table, best_first_->column, best_first_->direction,
                                        site_.workspace.context))
            stretches_->go_backwards();
        return workers;
    }

    std::optional<Morsel> take_morsel() {
        const std::lock_guard lock(mutex_);
        if (last_.failure) return {};
        ++last_.number;
        if (last_.part && ++*last_.part + 1 < kForcedCuts.size()) return last_;
        last_.part.reset();
        try {
            const std::optional<TableMorsel> stretch = stretches_->take();
            if (!stretch) return {};
            last_.stretch = *stretch;
        } catch (...) {
            last_.failure = std::current_exception();
        }
        if (cuts_pages_ && last_.stretch.kind == TableMorsel::Kind::kHeap) last_.part = 0;
        share_taken_.store(std::min(stretches_->rows_taken() / (rows_ + 0.5), 1.0),
                           std::memory_order_relaxed);
        return last_;
    }

    Site site_;
    const physical::HeapScan& scan_;
    const Snapshot& snapshot_;
    Progress& progress_;
    ScanHints hints_;
    std::optional<KeyColumn> best_first_;
    std::vector<ColumnBounds> tests_;
    bool cuts_pages_ = false;
    double rows_ = 0;

    std::mutex mutex_;
    std::optional<TableMorsels> stretches_;
    Morsel last_{.number = SIZE_MAX};
    std::atomic<double> share_taken_ = 0;
};

}  // namespace

StagePtr make_seq_scan(const Site& site, const Snapshot& snapshot, const ScanHints& hints,
                       Progress& progress) {
    return std::make_unique<SeqScanStage>(site, snapshot, hints, progress);
}

}  // namespace sortie::engine
