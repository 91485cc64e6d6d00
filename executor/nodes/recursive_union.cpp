// WITH RECURSIVE. The first input gives the first *work table*. The second reads it and gives the next, until
// one is empty.
//
// An iteration runs only once the last one's rows have been read, so a LIMIT ends a recursion that has no end
// of its own. A large work table is a wave, for all the workers. Small ones follow each other in one morsel.

#include "executor/nodes/stages.hpp"
#include "executor/recursion/seen_rows.hpp"
#include "executor/spill/store_scan.hpp"

namespace sortie::engine {
namespace {

class RecursiveUnionStage final : public Stage {
public:
    using Build = std::function<StagePtr(const PhysicalPlan&, Environment&)>;

    RecursiveUnionStage(const Site& site, Build build)
        : site_(site),
          build_(std::move(build)),
          recursion_{site.plan.as<RecursiveUnion>()->id, site.environment.recursion},
          environment_(site.environment) {
        environment_.recursion = &recursion_;
        const bool is_distinct = site.plan.as<RecursiveUnion>()->distinct;
        for (std::optional<RowStore>& table : tables_)
            table.emplace(site.output_types(), site.share / (is_distinct ? 8 : 2), site.workspace);
        if (is_distinct) seen_.emplace(site.output_types(), site.share / 4 * 3, site.workspace);
    }

    std::optional<Wave> next_wave() override {
        scan_.reset();
        if (!std::exchange(is_unread_, false)) iterate();
        if (rows().size() == 0) return {};
        if (is_small()) return Wave{1, site_.most_workers};
        return Wave{scan_.emplace(rows(), site_).next_wave()->workers, site_.most_workers};
    }

    Lane open(const Worker& worker) override {
        return scan_ ? scan_->open(worker) : lane_of<SmallTableReader>(*this);
    }

    void report(MemoryReport& report) const override {
        for (const std::optional<RowStore>& table : tables_) table->report(report);
        if (seen_) seen_->report(report);
    }

private:
    class SmallTableReader final : public OneMorselSource {
    public:
        explicit SmallTableReader(RecursiveUnionStage& stage)
            : stage_(stage),
              readers_{StoreReader(*stage.tables_[0], stage.site_.workspace.context),
                       StoreReader(*stage.tables_[1], stage.site_.workspace.context)} {
            open();
        }

        Batch* next() override {
            if (Batch* batch = readers_[stage_.latest_].next()) return batch;
            stage_.iterate();
            stage_.is_unread_ = stage_.rows().size() == 0 || !stage_.is_small();
            return stage_.is_unread_ ? nullptr : open().next();
        }

    private:
        StoreReader& open() {
            StoreReader& reader = readers_[stage_.latest_];
            reader.forget();
            reader.open({0, stage_.rows().size()});
            return reader;
        }

        RecursiveUnionStage& stage_;
        std::array<StoreReader, 2> readers_;
    };

    const RowStore& rows() const { return *tables_[latest_]; }
    bool is_small() const { return site_.workers_for(rows().size(), site_.plan.estimate.width) == 1; }

    void iterate() {
        site_.workspace.interrupt.check();
        const bool is_first = recursion_.work_table == nullptr;
        recursion_.work_table = &rows();
        latest_ = 1 - latest_;
        RowStore& next = *tables_[latest_];
        next.clear();
        if (seen_) seen_->start(next);
        drain(build_(site_.plan.inputs[is_first ? 0 : 1], environment_),
              seen_ ? *seen_ : static_cast<Sink&>(next), environment_, site_.workspace.workers);
        if (seen_) seen_->finish();
        next.finish();
    }

    Site site_;
    Build build_;
    Recursion recursion_;
    Environment environment_;
    /// One is read while the other is written.
    std::array<std::optional<RowStore>, 2> tables_;
    std::size_t latest_ = 0;
    /// The latest was made within a wave that did not give its rows.
    bool is_unread_ = false;
    std::optional<SeenRows> seen_;
    std::optional<StoreScan> scan_;
};

}  // namespace

StagePtr make_recursive_union(const Site& site,
                              std::function<StagePtr(const PhysicalPlan&, Environment&)> build) {
    return std::make_unique<RecursiveUnionStage>(site, std::move(build));
}

StagePtr make_work_table_scan(const Site& site) {
    const Recursion* recursion = site.environment.recursion;
    while (recursion->id != site.plan.as<WorkTableScan>()->id) recursion = recursion->outer;
    return std::make_unique<StoreScan>(*recursion->work_table, site);
}

}  // namespace sortie::engine
