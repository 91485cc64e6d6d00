// What aligning the buffer descriptors buys. Each thread pins and unpins a page of its own, whose
// descriptor lies next to the other threads'.

#include <fmt/format.h>

#include <thread>

#include "benchmarks/measure.hpp"
#include "storage/buffer/buffer_pool.hpp"

namespace sortie::benchmarks {
namespace {

using namespace engine;

constexpr std::size_t kPins = 5'000'000;
constexpr int kRounds = 7;

/// Sixteen neighbouring places share a lock of the lookup table, which is not what is measured here.
Place place_of(unsigned thread) { return kFirstPlace + 16 * thread; }

double nanoseconds_per_pin(std::size_t shift, unsigned threads) {
    Budget budget(64 * kMiB);
    PageFile file(system_files(), "/tmp");
    BufferPool pool(file, budget, shift);
    for (unsigned thread = 0; thread < threads; ++thread) pool.create(place_of(thread));

    return 1e9 / kPins * seconds_of([&] {
               std::vector<std::jthread> pinning;
               pinning.reserve(threads);
               for (unsigned thread = 0; thread < threads; ++thread) {
                   pinning.emplace_back([&pool, thread] {
                       for (std::size_t i = 0; i < kPins; ++i) {
                           if (pool.find(place_of(thread)).data() == nullptr) std::abort();
                       }
                   });
               }
           });
}

}  // namespace
}  // namespace sortie::benchmarks

int main() {
    using namespace sortie::benchmarks;
    // A descriptor's fields take its first 32 bytes. Shifted by 48, they lie across two cache lines.
    constexpr std::array<std::size_t, 3> kShifts{0, 32, 48};
    fmt::print(
        "| ns a pin | aligned | shifted by 32 bytes | shifted by 48 bytes |\n| --- | ---: | ---: | ---: |\n");
    for (unsigned threads = 1; threads <= std::thread::hardware_concurrency(); threads *= 2) {
        std::array<std::vector<double>, kShifts.size()> times;
        for (int round = 0; round < kRounds; ++round) {
            for (std::size_t i = 0; i < kShifts.size(); ++i)
                times[i].push_back(nanoseconds_per_pin(kShifts[i], threads));
        }
        fmt::print("| threads = {} | {:.1f} | {:.1f} | {:.1f} |\n", threads, median(times[0]),
                   median(times[1]), median(times[2]));
    }
}
