#include "executor/sort/run_merger.hpp"

#include "executor/sort/row_buffer.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostRunsAtOnce = 256;
constexpr std::size_t kLargestRead = 256 * kKiB;  // larger reads are no faster, and leave the cache
constexpr std::size_t kSliceRows = 16384;         // the most that sort in one step
constexpr std::size_t kSlicesPerThread = 6;  // in a round: enough to be worth waking it, and to keep it busy
// A row in a window costs its pointer there and in the round, and the sort's scratch.
constexpr std::size_t kWindowBytesPerRow = 2 * sizeof(RowPointer) + kScratchWordsPerRow * sizeof(Word);
// A run's memory is cut into the reader's buffers, and one more part for its window.
constexpr std::size_t kPartsPerRun = SpillReader::kBuffers + 1;

std::size_t largest_read(std::size_t runs, std::size_t threads) {
    // Even a few runs must show enough rows for all the threads.
    const std::size_t for_threads = threads * kSlicesPerThread * kSliceRows * kWindowBytesPerRow / runs;
    return threads == 1 ? kLargestRead : std::max(kLargestRead, for_threads / 2);
}

/// A reader may have to hold its run's largest row beside its buffers.
std::size_t room_for_largest_rows(std::span<const Run> runs) {
    std::size_t bytes = 0;
    for (const Run& run : runs) bytes += run.rows.largest_row;
    return bytes;
}

std::size_t read_bytes(std::span<const Run> runs, std::size_t memory, std::size_t threads) {
    const std::size_t part =
        (memory - std::min(room_for_largest_rows(runs), memory)) / runs.size() / kPartsPerRun;
    const std::size_t longest =
        std::ranges::max(runs, {}, [](const Run& run) { return run.rows.bytes; }).rows.bytes;
    const std::size_t wanted = std::clamp(std::min(part, longest), kKiB, largest_read(runs.size(), threads));
    const std::size_t buffers = SpillReader::kBuffers * runs.size();
    return BlockCache::round_down(buffers * wanted) / buffers;
}

/// Half the mean of the runs' rows. A shorter run counts as this long, so that its reads are not tiny.
std::size_t least_weight(std::span<const Run> runs) {
    std::size_t rows = 0;
    for (const Run& run : runs) rows += run.rows.rows;
    return rows / (2 * runs.size()) + 1;
}

template <class T>
std::span<T> take_share(std::span<T>& rest, double share) {
    const std::span<T> taken = rest.first(static_cast<std::size_t>(share * static_cast<double>(rest.size())));
    rest = rest.subspan(taken.size());
    return taken;
}

}  // namespace

std::size_t RunMerger::fan_in(std::span<const Run> runs, std::size_t memory) {
    // Reads grow with the memory, within bounds, so that about this many runs merge at once.
    constexpr std::size_t kUsualFanIn = 176;
    const std::size_t smallest_read =
        std::clamp(memory / (kPartsPerRun * kUsualFanIn), 3 * kKiB / 2, 24 * kKiB);
    std::size_t count = 0;
    for (std::size_t needed = 0; count < std::min(runs.size(), kMostRunsAtOnce); ++count) {
        needed += kPartsPerRun * smallest_read + runs[runs.size() - 1 - count].rows.largest_row;
        if (needed > memory && count >= 2) break;
    }
    return count;
}

std::size_t RunMerger::useful_memory(std::span<const Run> runs, std::size_t threads) {
    return runs.size() * kPartsPerRun * largest_read(runs.size(), threads) + room_for_largest_rows(runs);
}

RunMerger::RunMerger(std::span<const Run> runs, const RowLayout& layout, const RowOrder& order,
                     SpillSpace& spill, Context& context, std::size_t memory, const Crew& crew)
    : order_(order),
      crew_(crew),
      context_(context),
      buffers_(context),
      pointers_(context),
      shown_(runs.size()),
      round_(context) {
    const std::size_t read = read_bytes(runs, memory, crew.threads);
    const std::size_t round_rows =
        crew.threads == 1 ? kSliceRows : crew.threads * kSlicesPerThread * kSliceRows;
    const std::size_t window_rows = std::min(read * 7 / 8 / kWindowBytesPerRow, round_rows / runs.size());
    crew_.threads = crew.for_rows(2 * window_rows * runs.size()).threads;

    buffers_.resize(SpillReader::kBuffers * read * runs.size());
    pointers_.resize(window_rows * runs.size());
    round_.reserve(pointers_.size());
    while (queues_.size() < std::min(crew_.threads, runs.size())) queues_.emplace_back(spill);

    const std::size_t floor = least_weight(runs);
    std::size_t weight_left = 0;
    for (const Run& run : runs) weight_left += std::max(run.rows.rows, floor);
    std::span<std::byte> buffers = buffers_.span();
    std::span<RowPointer> pointers = pointers_.span();
    for (const Run& run : runs) {
        const std::size_t weight = std::max(run.rows.rows, floor);
        const double share = static_cast<double>(weight) / static_cast<double>(weight_left);
        weight_left -= weight;
        IoQueue& queue = queues_[readers_.size() % queues_.size()];
        readers_.emplace_back(layout, queue, take_share(buffers, share), take_share(pointers, share), context)
            .start(run.rows);
    }
}

std::span<const RowPointer> RunMerger::next_round(std::size_t unwanted) {
    crew_.interrupt.check();
    crew_.for_each(queues_.size(), [&](std::size_t queue) {
        for (std::size_t run = queue; run < readers_.size(); run += queues_.size())
            shown_[run] = readers_[run].window();
    });

    std::optional<Place> bound;
    for (std::size_t run = 0; run < readers_.size(); ++run) {
        if (readers_[run].is_last_window()) continue;
        const Place last{run, shown_[run].size() - 1};
        if (!bound || order_.compare_rows(row_at(last), row_at(*bound)) < 0) bound = last;
    }

    std::size_t rows = 0;
    std::size_t longest = 0;
    for (std::size_t run = 0; run < readers_.size(); ++run) {
        if (bound && run != bound->run) shown_[run] = shown_[run].first(rows_before(*bound, run));
        readers_[run].consume(shown_[run].size());
        rows += shown_[run].size();
        if (shown_[run].size() > shown_[longest].size()) longest = run;
    }
    if (shown_[longest].size() == rows) return shown_[longest];

    round_.resize(rows);
    if (rows <= unwanted) {
        for (RowPointer* next = round_.data(); const std::span<const RowPointer> own : shown_)
            next = std::ranges::copy(own, next).out;
        return round_.span();
    }

    // Evenly spaced rows of the run that gives the most cut the round into slices, which sort alone.
    const std::size_t slices = std::min((rows - 1) / kSliceRows + 1, shown_[longest].size());
    const auto cut_at = [&](std::size_t slice) {
        return Place{longest, slice * shown_[longest].size() / slices};
    };
    crew_.for_each(slices, [&](std::size_t slice) {
        sort_slice(slice > 0 ? std::optional(cut_at(slice)) : std::nullopt,
                   slice + 1 < slices ? std::optional(cut_at(slice + 1)) : std::nullopt);
    });
    return round_.span();
}

std::size_t RunMerger::rows_before(Place place, std::size_t run) const {
    if (run == place.run) return place.position;
    const int largest_order = run < place.run ? 0 : -1;
    const auto is_before = [&](RowPointer row) {
        return order_.compare_rows(row, row_at(place)) <= largest_order;
    };
    const std::span<const RowPointer> rows = shown_[run];
    if (rows.empty() || !is_before(rows.front())) return 0;
    return static_cast<std::size_t>(std::ranges::partition_point(rows, is_before) - rows.begin());
}

void RunMerger::sort_slice(std::optional<Place> from, std::optional<Place> to) {
    std::array<std::size_t, kMostRunsAtOnce> begins;
    std::size_t first = 0;
    for (std::size_t run = 0; run < shown_.size(); ++run)
        first += begins[run] = from ? rows_before(*from, run) : 0;

    RowPointer* next = &round_[first];
    for (std::size_t run = 0; run < shown_.size(); ++run) {
        const std::size_t end = to ? rows_before(*to, run) : shown_[run].size();
        next = std::ranges::copy(shown_[run].first(end).subspan(begins[run]), next).out;
    }
    sort_rows({&round_[first], next}, order_, context_, crew_.alone());
}

}  // namespace sortie::engine
