#pragma once

#include <memory>
#include <string_view>

#include "memory/block_sizes.hpp"
#include "types/batch.hpp"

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

/// One running node of a plan. It pulls batches from its inputs as it needs them.
class Operator {
public:
    virtual ~Operator() = default;

    /// The next rows, never none, valid until the next call. Null at the end, and then not called again,
    /// unless it is a lane whose scan has been given another stretch of an index.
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

/// What the texts that an operator computes for one batch should come to.
inline constexpr std::size_t kBytesPerBatch = 256 * kKiB;
/// How many rows such an operator starts with, before it knows how large its texts are.
inline constexpr std::size_t kFirstBatchRows = 4;
inline constexpr BlockSizes kArenaBlocks{4 * kKiB, 32 * kKiB, 64 * kKiB};

/// The most rows for a batch that is filled a row at a time, so that a very wide one stays small.
inline std::size_t rows_per_batch(std::size_t columns) {
    return std::min(kBytesPerBatch / (sizeof(Numeric) * columns + 1), kBatchRows);
}

/// How many rows its next batch should have, if the last `rows` made `bytes`.
inline std::size_t next_batch_rows(std::size_t rows, std::size_t bytes) {
    constexpr std::size_t kFastestGrowth = 8;
    return std::clamp<std::size_t>(rows * kBytesPerBatch / std::max(bytes, kBytesPerBatch / kFastestGrowth),
                                   1, kBatchRows);
}

}  // namespace sortie::engine
