// Runs copies of an operator on several threads, and passes on their rows in no particular order.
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
    GatherOperator(const Plan& plan, std::vector<OperatorPtr> inputs, std::function<void()> prepare,
                   Runtime& runtime)
        : workers_(runtime.workers),
          prepare_(std::move(prepare)),
          buffer_bytes_(std::min(runtime.node_share / kRoundPartOfShare / inputs.size(), kLargestRoundBytes)),
          packer_(runtime.types_of(plan.output)),
          output_(packer_.types(), runtime.context),
          reading_(inputs.size()) {
        const std::size_t block = BlockCache::round_down(buffer_bytes_ / 4);
        for (OperatorPtr& input : inputs) {
            lanes_.emplace_back(std::move(input), runtime.context, BlockSizes{block, block, block});
        }
    }

    Batch* next() override {
        while (true) {
            for (; reading_ < lanes_.size(); ++reading_) {
                Lane& lane = lanes_[reading_];
                if (!lane.unread.empty()) {
                    packer_.present(lane.unread.first(std::min(lane.unread.size(), kBatchRows)), output_);
                    lane.unread = lane.unread.subspan(output_.size());
                    return &output_;
                }
                if (lane.last_batch != nullptr) return std::exchange(lane.last_batch, nullptr);
            }
            if (std::ranges::all_of(lanes_, &Lane::has_ended)) return nullptr;
            run_round();
        }
    }

private:
    struct Lane {
        Lane(OperatorPtr from, Context& context, BlockSizes blocks)
            : input(std::move(from)), chunks(&context, blocks), rows(context) {}

        OperatorPtr input;
        GenerationContext chunks;
        Array<RowPointer> rows;
        std::span<const RowPointer> unread;
        /// The batch that did not fit. It stays valid without a copy, however large its values are.
        Batch* last_batch = nullptr;
        bool has_ended = false;
    };

    void run_round() {
        if (prepare_) std::exchange(prepare_, nullptr)();
        workers_.run(lanes_.size(), [&](std::size_t lane) { fill(lanes_[lane]); });
        reading_ = 0;
    }

    void fill(Lane& lane) const {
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
    std::function<void()> prepare_;
    std::size_t buffer_bytes_;
    RowPacker packer_;
    std::deque<Lane> lanes_;
    Batch output_;
    std::size_t reading_;
};

}  // namespace

OperatorPtr make_gather(const Plan& plan, std::vector<OperatorPtr> inputs, std::function<void()> prepare,
                        Runtime& runtime) {
    return std::make_unique<GatherOperator>(plan, std::move(inputs), std::move(prepare), runtime);
}

}  // namespace sortie::engine
