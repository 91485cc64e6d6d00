// Reads a table in the order of its heap. A morsel is a few pages, about a batch of rows.
#include "executor/nodes/stages.hpp"
#include "executor/nodes/table_rows.hpp"

namespace sortie::engine {
namespace {

/// Under force_parallel, each page of a small table is cut before these of its rows.
constexpr std::array<std::size_t, 5> kForcedCuts{0, 1, 3, 8, SIZE_MAX};
constexpr std::size_t kMostPagesCut = 4;

class HeapScanStage final : public SingleWaveStage {
public:
    HeapScanStage(const Site& site, const Snapshot& snapshot, Progress& progress)
        : site_(site), scan_(*site.plan.as<Scan>()), snapshot_(snapshot), progress_(progress) {}

    Lane open(const Worker&) override { return lane_of<Reader>(*this); }

private:
    class Reader final : public Source {
    public:
        explicit Reader(HeapScanStage& stage)
            : stage_(stage),
              scan_(stage.snapshot_, *stage.scan_.table, stage.site_.workspace.context,
                    stage.scan_.with_row_id, WantedFields(stage.scan_.fields)),
              rows_(stage.site_) {}

        std::optional<std::size_t> take_morsel() override {
            const std::optional<std::size_t> morsel = stage_.morsels_.take();
            if (!morsel) return {};
            const std::size_t first = *morsel / stage_.parts_per_page_ * stage_.pages_per_morsel_;
            scan_.seek(first, first + stage_.pages_per_morsel_);
            part_ = *morsel % stage_.parts_per_page_;
            position_ = 0;
            return morsel;
        }

        Batch* next() override {
            while (true) {
                stage_.site_.workspace.interrupt.check();
                if (Batch* batch = rows_.take()) return batch;
                const ScannedRows scanned = scan_.next();
                stage_.progress_.update(stage_.site_.plan, [&] { return stage_.morsels_.progress(); });
                if (scanned.rows.empty()) return nullptr;
                rows_.assign(stage_.parts_per_page_ == 1 ? scanned : own_part(scanned));
            }
        }

    private:
        ScannedRows own_part(ScannedRows scanned) {
            const auto cut = [&](std::size_t part) {
                return std::min(kForcedCuts[part] - std::min(kForcedCuts[part], position_),
                                scanned.rows.size());
            };
            const std::size_t begin = cut(part_);
            const std::size_t count = cut(part_ + 1) - begin;
            position_ += scanned.rows.size();
            return {scanned.rows.subspan(begin, count),
                    scanned.ids.empty() ? scanned.ids : scanned.ids.subspan(begin, count)};
        }

        HeapScanStage& stage_;
        HeapScan scan_;
        TableRows rows_;
        std::size_t part_ = 0;
        std::size_t position_ = 0;
    };

    std::size_t start() override {
        const Segment& heap = snapshot_.segments[scan_.table->heap];
        const bool is_forced = site_.workspace.settings.force_parallel;
        pages_per_morsel_ = is_forced ? 1 : pages_per_batch(heap);
        parts_per_page_ = is_forced && heap.pages <= kMostPagesCut ? kForcedCuts.size() - 1 : 1;
        morsels_.restart((heap.pages + pages_per_morsel_ - 1) / pages_per_morsel_ * parts_per_page_);
        return workers_for_table(site_, snapshot_, static_cast<double>(heap.pages * kPageBytes));
    }

    Site site_;
    const Scan& scan_;
    const Snapshot& snapshot_;
    Progress& progress_;
    std::size_t pages_per_morsel_ = 1;
    std::size_t parts_per_page_ = 1;
    MorselCounter morsels_;
};

}  // namespace

StagePtr make_heap_scan(const Site& site, const Snapshot& snapshot, Progress& progress) {
    return std::make_unique<HeapScanStage>(site, snapshot, progress);
}

}  // namespace sortie::engine
