// Reads a table in the order of an index. A morsel is a stretch that ends where the first varying key
// changes.
#include "storage/table/index_scan.hpp"

#include "executor/expr/evaluator.hpp"
#include "executor/nodes/stages.hpp"
#include "executor/nodes/table_rows.hpp"
#include "planner/physical/node_traits.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kPagesPerStretch =
    96;  // worth a search from the root, yet its result fits a Gather's buffer
constexpr double kStretchesPerWorker = 4;  // of a worker's usual bytes, since finding them is work too

class IndexScanStage final : public SingleWaveStage {
public:
    IndexScanStage(const Site& site, const Snapshot& snapshot, Progress& progress)
        : site_(site),
          node_(*site.plan.as<physical::IndexScan>()),
          snapshot_(snapshot),
          progress_(progress) {}

    Lane open(const Worker&) override { return lane_of<Reader>(*this); }

private:
    class Reader final : public Source {
    public:
        explicit Reader(IndexScanStage& stage) : stage_(stage), scan_(stage.new_scan()), rows_(stage.site_) {}

        std::optional<std::size_t> take_morsel() override { return stage_.take_stretch(scan_); }

        Batch* next() override {
            stage_.site_.workspace.interrupt.check();
            if (Batch* batch = rows_.take()) return batch;
            const ScannedRows scanned = scan_.next();
            const auto read = static_cast<double>(stage_.rows_read_ += scanned.size());
            const PhysicalPlan& plan = stage_.site_.plan;
            stage_.progress_.update(plan, [&] { return std::min(read / plan.estimate.rows, 1.0); });
            rows_.assign(scanned);
            return rows_.take();
        }

    private:
        IndexScanStage& stage_;
        IndexScan scan_;
        TableRows rows_;
    };

    std::size_t start() override {
        const auto evaluate_bound = [&](const std::optional<IndexAccess::Bound>& bound) {
            return bound ? std::optional<IndexRange::Bound>(
                               {evaluate_once(bound->value, site_.environment), bound->inclusive})
                         : std::nullopt;
        };
        const IndexAccess& access = node_.access;
        equal_ = evaluate_each(access.equal, site_.environment);
        range_ = {equal_, evaluate_bound(access.lower), evaluate_bound(access.upper), access.backward};

        const bool can_divide = access.is_divisible && site_.most_workers > 1;
        const std::size_t workers =
            can_divide ? workers_for_table(site_, snapshot_, source_bytes(site_.plan) / kStretchesPerWorker)
                       : 1;
        if (workers > 1) scout_.reset(new IndexScan(new_scan()));
        return workers;
    }

    IndexScan new_scan() const {
        return {snapshot_,
                *node_.table,
                *node_.access.index,
                site_.workspace.context,
                node_.with_row_id,
                WantedFields(node_.fields),
                site_.workspace.spill};
    }

    std::optional<std::size_t> take_stretch(IndexScan& scan) {
        const std::lock_guard lock(mutex_);
        if (stretches_ > 0 && !range_.through) return {};
        range_.after = std::exchange(range_.through, std::nullopt);
        if (scout_) range_.through = last_key_of_stretch();
        scan.seek(range_);
        return stretches_++;
    }

    /// Nothing if the range ends first.
    std::optional<Value> last_key_of_stretch() {
        const Table& table = *node_.table;
        scout_->seek(range_);
        scout_->skip(site_.rows_per_morsel(
            kPagesPerStretch * table.rows / std::max<std::size_t>(table.pages, 1), table.rows));
        const ScannedRows found = scout_->next();
        if (found.size() == 0) return {};
        const Field& field = table.layout.fields()[node_.access.index->keys[equal_.size()].column];
        Vector key(field.type, site_.workspace.context);
        if (found.columns != nullptr) found.columns->read(field.index, found.positions.first(1), key);
        if (found.columns == nullptr) field.decode(found.rows.first(1), key);
        return key.get(0);
    }

    Site site_;
    const physical::IndexScan& node_;
    const Snapshot& snapshot_;
    Progress& progress_;
    std::vector<Value> equal_;
    std::atomic<std::size_t> rows_read_ = 0;

    std::mutex mutex_;
    IndexRange range_;
    std::size_t stretches_ = 0;
    /// Runs ahead over the index's leaves, to find where each stretch ends.
    std::unique_ptr<IndexScan> scout_;
};

}  // namespace

StagePtr make_index_scan(const Site& site, const Snapshot& snapshot, Progress& progress) {
    return std::make_unique<IndexScanStage>(site, snapshot, progress);
}

}  // namespace sortie::engine
