// Reads a shared plan, such as a WITH query that is named more than once.
#include "executor/nodes/stages.hpp"
#include "executor/spill/partition_reader.hpp"

namespace sortie::engine {
namespace {

class SharedScanStage final : public Stage {
public:
    SharedScanStage(const Site& site, std::vector<std::size_t> fields,
                    std::function<const PartitionedRows&()> rows)
        : site_(site), fields_(std::move(fields)), rows_(std::move(rows)) {}

    std::optional<Wave> next_wave() override {
        if (!scan_) {
            const PartitionedRows& rows = rows_();
            scan_.emplace(rows, rows.all(), fields_, site_);
        }
        return scan_->next_wave();
    }

    Lane open(const Worker& worker) override { return scan_->open(worker); }

private:
    Site site_;
    std::vector<std::size_t> fields_;
    std::function<const PartitionedRows&()> rows_;
    std::optional<PartitionScan> scan_;
};

}  // namespace

StagePtr make_shared_scan(const Site& site, std::vector<std::size_t> fields,
                          std::function<const PartitionedRows&()> rows) {
    return std::make_unique<SharedScanStage>(site, std::move(fields), std::move(rows));
}

}  // namespace sortie::engine
