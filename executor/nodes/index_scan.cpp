// Reads a table in the order of an index. A morsel is a stretch that ends where the first varying key
// changes.
#include "storage/table/index_scan.hpp"

#include "executor/expr/evaluator.hpp"
#include "executor/nodes/stages.hpp"
#include "executor/nodes/table_rows.hpp"
#include "planner/physical/node_traits.hpp"
#include "types/array_value.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kPagesPerStretch =
    96;  // worth a search from the root, yet its result fits a Gather's buffer
constexpr double kStretchesPerWorker = 4;  // of a worker's usual bytes, since finding them is work too

/// An array's different values, in order.
class ListedValues {
public:
    ListedValues(TypeId type, Value array, bool descends, Context& context)
        : type_(type), array_(std::move(array)), elements_(context) {
        std::string_view rest = is_null(array_) ? "" : value_as<std::string_view>(array_);
        for (ArrayReader reader(type, rest); reader.next(); rest = reader.rest()) {
            if (!reader.is_null()) elements_.push_back(rest.substr(0, rest.size() - reader.rest().size()));
        }
        // They are taken from the back.
        const auto order = [&](std::string_view a, std::string_view b) { return compare_arrays(type, a, b); };
        std::ranges::sort(elements_,
                          [&](auto a, auto b) { return descends ? order(a, b) < 0 : order(a, b) > 0; });
        const auto repeats = std::ranges::unique(elements_, [&](auto a, auto b) { return order(a, b) == 0; });
        elements_.resize(elements_.size() - repeats.size());
    }

    bool is_done() const { return elements_.empty(); }
    Value take() {
        ArrayReader reader(type_, elements_.back());
        elements_.resize(elements_.size() - 1);
        reader.next();
        return reader.value();
    }

private:
    TypeId type_;
    Value array_;
    /// Each as an array of one.
    Array<std::string_view> elements_;
};

class IndexScanStage final : public SingleWaveStage {
public:
    IndexScanStage(const Site& site, const Snapshot& snapshot, Progress& progress)
        : site_(site),
          node_(*site.plan.as<physical::IndexScan>()),
          snapshot_(snapshot),
          progress_(progress) {}

    Lane open(const Worker& worker) override { return lane_of<Reader>(*this, worker.environment); }

private:
    struct Parts {
        explicit Parts(const IndexScanStage& stage) : scan(stage.new_scan()), rows(stage.site_) {}

        IndexScan scan;
        TableRows rows;
    };

    class Reader final : public Source {
    public:
        Reader(IndexScanStage& stage, Environment& environment)
            : stage_(stage),
              environment_(environment),
              parts_(stage.parts_for(environment)),
              scan_(parts_->scan),
              rows_(parts_->rows) {}

        ~Reader() override {
            if (environment_.outer_values.empty()) return;
            rows_.assign({});
            scan_.drop_rows();
            environment_.spares.leave(&stage_.node_, std::move(parts_));
        }

        std::optional<std::size_t> take_morsel() override { return stage_.take_stretch(scan_); }

        Batch* next() override {
            stage_.site_.workspace.interrupt.check();
            if (Batch* batch = rows_.take()) return batch;
            ScannedRows scanned = scan_.next();
            while (scanned.size() == 0 && stage_.seek_next_listed(scan_)) scanned = scan_.next();
            const auto read = static_cast<double>(stage_.rows_read_ += scanned.size());
            const PhysicalPlan& plan = stage_.site_.plan;
            stage_.progress_.update(plan, [&] { return std::min(read / plan.estimate.rows, 1.0); });
            rows_.assign(scanned);
            return rows_.take();
        }

    private:
        IndexScanStage& stage_;
        Environment& environment_;
        std::shared_ptr<Parts> parts_;
        IndexScan& scan_;
        TableRows& rows_;
    };

    std::shared_ptr<Parts> parts_for(Environment& environment) const {
        std::shared_ptr<Parts> spare = environment.spares.take<Parts>(&node_);
        return spare ? spare : std::make_shared<Parts>(*this);
    }

    std::size_t start() override {
        const IndexAccess& access = node_.access;
        for (const auto& [meaning, value] : access.points) {
            range_.matches_null[equal_.size()] = meaning == Meaning::kNotDistinct;
            equal_.push_back(evaluate_once(value, site_.environment));
        }
        if (const std::optional<std::size_t> key = access.list()) list_values(*key);
        const auto evaluate_bound = [&](const std::optional<IndexAccess::Bound>& bound,
                                        std::vector<Value>& values) {
            if (bound) values = evaluate_each(bound->values, site_.environment);
            return bound ? std::optional(IndexRange::Bound{values, bound->inclusive}) : std::nullopt;
        };
        range_.equal = equal_;
        range_.lower = evaluate_bound(access.lower, lower_);
        range_.upper = evaluate_bound(access.upper, upper_);
        if (access.prefix) range_.prefix = evaluate_once(*access.prefix, site_.environment);
        range_.skips_nulls = access.skips_nulls;
        range_.backward = access.backward;

        const bool can_divide = access.is_divisible && site_.most_workers > 1;
        const std::size_t workers =
            can_divide ? workers_for_table(site_, snapshot_, source_bytes(site_.plan) / kStretchesPerWorker)
                       : 1;
        if (workers > 1) scout_.reset(new IndexScan(new_scan()));
        return workers;
    }

    /// Until the first is sought, the key is NULL and so matches nothing.
    void list_values(std::size_t key) {
        const bool descends = node_.access.index->keys[key].direction.descending != node_.access.backward;
        listed_.emplace(node_.access.points[key].value.type.id, std::exchange(equal_[key], {}), descends,
                        site_.workspace.context);
    }

    bool seek_next_listed(IndexScan& scan) {
        if (!listed_ || listed_->is_done()) return false;
        site_.workspace.interrupt.check();
        equal_[*node_.access.list()] = listed_->take();
        scan.seek(range_);
        return true;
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
    std::vector<Value> lower_;
    std::vector<Value> upper_;
    std::optional<ListedValues> listed_;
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
