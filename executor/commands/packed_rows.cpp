#include "executor/commands/packed_rows.hpp"

#include <numeric>

namespace sortie::engine {

void PackedRows::append(Batch& batch) {
    const Selection rows = all_rows(batch.size());
    RowSizes sizes;
    packer_.measure(batch, rows, sizes.data());
    const std::size_t total = std::accumulate(sizes.data(), sizes.data() + rows.size(), std::size_t{0});
    if (bytes_.empty() && total > bytes_.capacity()) bytes_.release();  // or two blocks are held at once
    bytes_.resize(bytes_.size() + total);

    std::array<std::byte*, kBatchRows> targets;
    std::byte* next = bytes_.end() - total;
    for (std::size_t i = 0; i < rows.size(); next += sizes[i++]) targets[i] = next;
    packer_.pack(batch, rows, sizes.data(), targets.data());
}

}  // namespace sortie::engine
