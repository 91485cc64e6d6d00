#include "executor/sort/run_merger.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostRunsAtOnce = 256;
constexpr std::size_t kLargestReadBuffer = 256 * kKiB;  // larger reads are no faster, and leave the cache
constexpr std::size_t kRoundRows = 16384;               // the most that sort in one step
// A row in a window costs its pointer there and in the round, and the sort's scratch.
constexpr std::size_t kWindowBytesPerRow = 2 * sizeof(RowPointer) + kScratchWordsPerRow * sizeof(Word);
// A run's memory is cut in three: two buffers and its window.
constexpr std::size_t kPartsPerRun = 3;

std::size_t read_buffer_bytes(std::span<const Run> runs, std::size_t memory) {
    const std::size_t per_run = memory / runs.size();
    const std::size_t part = (per_run - std::min(largest_row(runs), per_run)) / kPartsPerRun;
    return std::clamp(part, kKiB, kLargestReadBuffer);
}

}  // namespace

std::size_t largest_row(std::span<const Run> runs) {
    std::size_t largest = 0;
    for (const Run& run : runs) largest = std::max(largest, run.rows.largest_row);
    return largest;
}

std::size_t RunMerger::fan_in(std::size_t memory, std::size_t largest_row) {
    const std::size_t smallest_buffer = std::clamp(memory / 512, 2 * kKiB, 32 * kKiB);
    return std::clamp<std::size_t>(memory / (kPartsPerRun * smallest_buffer + largest_row), 2,
                                   kMostRunsAtOnce);
}

std::size_t RunMerger::useful_memory(std::size_t runs, std::size_t largest_row) {
    return runs * (kPartsPerRun * kLargestReadBuffer + largest_row);
}

RunMerger::RunMerger(std::span<const Run> runs, const RowLayout& layout, const RowOrder& order,
                     IoQueue& queue, Context& context, std::size_t memory, const Crew& crew)
    : order_(order),
      crew_(crew),
      buffers_(context, runs.size(), read_buffer_bytes(runs, memory)),
      windows_(runs.size()),
      round_(context),
      scratch_(context) {
    const std::size_t window_rows =
        std::min(buffers_.buffer_bytes() * 7 / 8 / kWindowBytesPerRow, kRoundRows / runs.size());
    for (const Run& run : runs)
        readers_.emplace_back(run.rows, layout, queue, context, buffers_, window_rows);
    round_.reserve(window_rows * runs.size());
    scratch_.resize(window_rows * runs.size() * kScratchWordsPerRow);
}

std::span<const RowPointer> RunMerger::next_round() {
    crew_.interrupt.check();
    RowPointer bound = nullptr;
    std::size_t bound_run = 0;
    for (std::size_t run = 0; run < readers_.size(); ++run) {
        windows_[run] = readers_[run].window();
        if (readers_[run].is_last_window()) continue;
        if (bound == nullptr || order_.compare_rows(windows_[run].back(), bound) < 0) {
            bound = windows_[run].back();
            bound_run = run;
        }
    }

    round_.clear();
    std::size_t contributors = 0;
    for (std::size_t run = 0; run < readers_.size(); ++run) {
        std::span<const RowPointer> taken = windows_[run];
        if (bound != nullptr && run != bound_run && !taken.empty()) {
            const int largest_order = run < bound_run ? 0 : -1;
            const auto is_due = [&](RowPointer row) {
                return order_.compare_rows(row, bound) <= largest_order;
            };
            if (!is_due(taken.front())) continue;
            taken = {taken.begin(), std::ranges::partition_point(taken, is_due)};
        }
        round_.append(taken);
        readers_[run].consume(taken.size());
        contributors += !taken.empty();
    }
    if (contributors > 1) sort_rows(round_.span(), order_, scratch_.span(), crew_);
    return round_.span();
}

}  // namespace sortie::engine
