#pragma once

#include "executor/nodes/shared_rows.hpp"
#include "executor/nodes/stages.hpp"
#include "executor/pipeline/gather.hpp"
#include "executor/runtime/measurements.hpp"
#include "executor/runtime/resources.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {

/// Turns the nodes of one run of a query into stages, and hands each what it uses. Thread-safe. Stages cannot
/// be rewound, so a plan that runs again is built again.
class Builder final : public Subplans {
public:
    /// `measurements` may be null. `room` is the part of the workspace that this run should keep to.
    Builder(const PhysicalQuery& query, const Resources& resources, const Workspace& workspace,
            std::size_t room, Measurements* measurements);

    /// `bound` is from a Limit above, for a sort below.
    StagePtr build(const PhysicalPlan& plan, Environment& environment, SortBound bound = {},
                   const ScanHints& hints = {});

    OperatorPtr open(const PhysicalPlan& gather, Environment& environment) override;
    const PhysicalPlan& plan_of(const Subquery& subquery) const override;

    Progress& progress() { return progress_; }

private:
    struct NodeBuilder;

    const Snapshot& snapshot_of(const Scan& scan) const {
        return scan.table->is_temporary ? temporary_ : snapshot_;
    }
    Site site_of(const PhysicalPlan& plan, Environment& environment) const;
    const PartitionedRows& shared_rows(std::size_t index, const Environment& reader);

    const PhysicalQuery& query_;
    const Snapshot& snapshot_;
    const Snapshot& temporary_;
    const Workspace& workspace_;
    std::size_t room_;
    Measurements* measurements_;
    Progress progress_;
    std::vector<std::unique_ptr<SharedRows>> shared_;
};

}  // namespace sortie::engine
