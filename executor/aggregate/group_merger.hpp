#pragma once

#include "executor/aggregate/hashed_groups.hpp"
#include "executor/spill/partition_reader.hpp"

namespace sortie::engine {

/// Merges saved groups, a range of partitions at a time, and gives their results. A range whose groups do not
/// fit is partitioned again, by another hash, so this ends however the keys are spread or the states grow.
class GroupMerger final : public Source {
public:
    /// What all the workers' mergers have in common. Each range is a morsel.
    struct Work {
        const HashedCalls& calls;
        std::shared_ptr<PartitionedRows> saved;
        std::vector<PartitionRange> ranges;
        MorselCounter morsels;
        /// What the mergers have spilled.
        std::atomic<std::size_t> spilled_bytes = 0;
    };

    /// Cuts partitions into ranges whose groups should fit the cache.
    static std::vector<PartitionRange> ranges_of(const PartitionedRows& saved, const QuerySettings& settings);

    GroupMerger(Work& work, std::size_t share, Context& context, const Workspace& workspace);

    std::optional<std::size_t> take_morsel() override;
    Batch* next() override;

private:
    struct Part {
        std::shared_ptr<PartitionedRows> saved;
        PartitionRange range;
    };

    void merge(const Part& part);
    std::shared_ptr<PartitionedRows> make_overflow(std::size_t depth) const;

    Work& work_;
    std::size_t overflow_share_;
    Context& context_;
    const Workspace& workspace_;
    std::vector<Part> pending_;
    /// Declared before the reader, which may be left with a read of its file in flight.
    Part current_;
    HashedGroups groups_;
    PartitionReader reader_;
};

}  // namespace sortie::engine
