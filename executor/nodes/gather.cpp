// Runs copies of an operator on several threads, and passes on their rows.
//
// It works in rounds: every copy runs until its buffer is full, and then the buffers are read. So no
// thread runs while the host has control, and a result that is left unread needs no stopping.

#include <deque>

#include "executor/nodes/operators.hpp"
#include "executor/runtime/row_packer.hpp"
#include "memory/generation_context.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kLargestRoundBytes = 4 * kMiB;  // long enough that waking a thread costs little
constexpr std::size_t kRoundPartOfShare = 8;

class GatherOperator final : public Operator {
public:
    GatherOperator(const Plan& plan, std::vector<OperatorPtr> inputs, Division division, Runtime& runtime)
        : workers_(runtime.workers),
          division_(std::move(division)),
          buffer_bytes_(std::min(runtime.node_share / kRoundPartOfShare / inputs.size(), kLargestRoundBytes)),
          packer_(runtime.types_of(plan.output)),
          output_(packer_.types(), runtime.context) {
        const std::size_t block = BlockCache::round_down(buffer_bytes_ / 4);
        for (OperatorPtr& input : inputs) {
            queue_.push_back(lanes_.size());
            lanes_.emplace_back(std::move(input), runtime.context, BlockSizes{block, block, block});
        }
    }

    Batch* next() override {
        while (!queue_.empty()) {
            const std::size_t first = queue_.front();
            Lane& lane = lanes_[first];
            if (!lane.unread.empty()) {
                packer_.present(lane.unread.first(std::min(lane.unread.size(), kBatchRows)), output_);
                lane.unread = lane.unread.subspan(output_.size());
                return &output_;
            }
            if (lane.last_batch != nullptr) return std::exchange(lane.last_batch, nullptr);

            const auto must_run = [&](std::size_t other) { return lanes_[other].can_run(); };
            if (!lane.has_ended && (division_.keeps_order || std::ranges::all_of(queue_, must_run))) {
                workers_.run(queue_.size(), [&](std::size_t place) { fill(lanes_[queue_[place]]); });
                continue;
            }
            queue_.pop_front();
            if (lane.has_ended) lane.has_ended = !division_.assign(first);
            if (!lane.has_ended) queue_.push_back(first);
        }
        return nullptr;
    }

private:
    struct Lane {
        Lane(OperatorPtr from, Context& context, BlockSizes blocks)
            : input(std::move(from)), chunks(&context, blocks), rows(context) {}

        bool can_run() const { return !has_ended && unread.empty() && last_batch == nullptr; }

        OperatorPtr input;
        GenerationContext chunks;
        Array<RowPointer> rows;
        std::span<const RowPointer> unread;
        /// The batch that did not fit. It stays valid without a copy, however large its values are.
        Batch* last_batch = nullptr;
        bool has_ended = true;
    };

    void fill(Lane& lane) const {
        if (!lane.can_run()) return;
        lane.chunks.reset();
        lane.rows.clear();
        for (std::size_t bytes = 0; !lane.has_ended && lane.last_batch == nullptr;) {
            Batch* batch = lane.input->next();
            lane.has_ended = batch == nullptr;
            if (lane.has_ended) break;
            const Selection rows = all_rows(batch->size());
            RowSizes sizes;
            packer_.measure(*batch, rows, sizes.data());
            for (const RowIndex row : rows) bytes += sizes[row] + 2 * sizeof(RowPointer);
            if (bytes > buffer_bytes_) {
                lane.last_batch = batch;
                break;
            }
            std::array<std::byte*, kBatchRows> targets;
            for (const RowIndex row : rows) targets[row] = lane.chunks.allocate_bytes(sizes[row]);
            packer_.pack(*batch, rows, sizes.data(), targets.data());
            lane.rows.append({targets.data(), rows.size()});
        }
        lane.unread = lane.rows.span();
    }

    WorkerPool& workers_;
    Division division_;
    std::size_t buffer_bytes_;
    RowPacker packer_;
    std::deque<Lane> lanes_;
    /// The lanes that may have more rows, in the order that they are read.
    std::deque<std::size_t> queue_;
    Batch output_;
};

}  // namespace

OperatorPtr make_gather(const Plan& plan, std::vector<OperatorPtr> lanes, Division division,
                        Runtime& runtime) {
    return std::make_unique<GatherOperator>(plan, std::move(lanes), std::move(division), runtime);
}

}  // namespace sortie::engine
