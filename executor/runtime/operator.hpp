#pragma once

#include <memory>
#include <string_view>

#include "memory/block_sizes.hpp"
#include "types/batch.hpp"
#include "types/batch_size.hpp"

namespace sortie::engine {

/// What an operator that holds rows has to say for EXPLAIN ANALYZE.
struct MemoryReport {
    std::size_t peak_bytes = 0;
    std::size_t blocks_allocated = 0;
    std::size_t block_bytes = 0;
    /// The most bytes of rows held at once, to set beside the peak.
    std::size_t row_bytes = 0;
    std::size_t spilled_bytes = 0;
    std::size_t runs = 0;
    std::size_t merge_passes = 0;
    std::size_t sorts = 0;
    std::size_t threads = 0;
    std::size_t partitions = 0;
    bool is_key_only = false;
    bool is_top_n = false;
};

/// One worker's part of a running node. It pulls batches from its input as it needs them.
class Operator {
public:
    virtual ~Operator() = default;

    /// The next rows, never none, valid until the next call. Null at the end of the morsel, and then not
    /// called again until its lane has taken another.
    virtual Batch* next() = 0;
    /// Adds this operator's figures, not its inputs'.
    virtual void report(MemoryReport& /*report*/) const {}
};

using OperatorPtr = std::unique_ptr<Operator>;

/// next() for an operator that only drops rows: pulls batches until `choose` keeps some of one.
template <class Pull, class Choose>
Batch* next_chosen(Pull pull, Choose choose, Batch& output) {
    while (Batch* batch = pull()) {
        const Selection kept = choose(*batch);
        if (kept.size() == batch->size()) return batch;
        if (kept.empty()) continue;
        output.select(*batch, kept);
        return &output;
    }
    return nullptr;
}

/// How many rows an operator that computes texts starts with, before it knows how large its texts are.
inline constexpr std::size_t kFirstBatchRows = 4;
inline constexpr BlockSizes kArenaBlocks{4 * kKiB, 32 * kKiB, 64 * kKiB};

/// How many rows its next batch should have, if the last `rows` made `bytes`.
inline std::size_t next_batch_rows(std::size_t rows, std::size_t bytes) {
    constexpr std::size_t kFastestGrowth = 8;
    return std::clamp<std::size_t>(rows * kBytesPerBatch / std::max(bytes, kBytesPerBatch / kFastestGrowth),
                                   1, kBatchRows);
}

}  // namespace sortie::engine
