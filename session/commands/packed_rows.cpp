#include "session/commands/packed_rows.hpp"

#include "executor/runtime/operator.hpp"

namespace sortie::engine {

std::size_t PackedRows::append(Batch& batch, std::size_t first) {
    const Selection rows = all_rows(batch.size()).subspan(first);
    RowSizes sizes;
    packer_.measure(batch, rows, sizes.data());
    std::size_t count = 0;
    std::size_t total = 0;
    while (count < rows.size() && total < kBytesPerBatch) total += sizes[count++];
    if (bytes_.empty() && total > bytes_.capacity()) bytes_.release();  // or two blocks are held at once
    bytes_.resize(bytes_.size() + total);

    std::array<std::byte*, kBatchRows> targets;
    std::byte* next = bytes_.end() - total;
    for (std::size_t i = 0; i < count; next += sizes[i++]) targets[i] = next;
    packer_.pack(batch, rows.first(count), sizes.data(), targets.data());
    return first + count;
}

}  // namespace sortie::engine
