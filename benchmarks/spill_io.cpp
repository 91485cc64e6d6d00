// io_uring against plain calls, through the page cache and around it. Usage: spill_io [DIRECTORY]
//
// The first rows move a sort's runs through the real I/O queue, with and without work to overlap. The
// last are whole sorts, whose runs do not end on the boundaries that direct I/O needs.

#include <fcntl.h>
#include <fmt/format.h>

#include <sortie/sortie.hpp>

#include "benchmarks/measure.hpp"
#include "memory/array.hpp"
#include "storage/buffer/page_file.hpp"
#include "storage/io/ring.hpp"
#include "storage/spill/io_queue.hpp"

namespace sortie::benchmarks {
namespace {

using namespace engine;

constexpr std::size_t kBlockBytes = 256 * kKiB;
constexpr std::size_t kRuns = 16;
constexpr std::size_t kBlocksPerRun = 128;
constexpr std::size_t kBlocks = kRuns * kBlocksPerRun;
constexpr int kRounds = 5;

class DirectFiles final : public FileSystem {
public:
    std::unique_ptr<File> open(const std::string& path, OpenMode mode) override {
        std::unique_ptr<File> file = system_files().open(path, mode);
        if (fcntl(file->descriptor(), F_SETFL, O_DIRECT) != 0) fail_io(errno, "use direct I/O in", path);
        return file;
    }
    std::unique_ptr<Ring> open_ring(unsigned entries) override { return system_files().open_ring(entries); }
};

/// Writes the runs one after another, then reads a block from each in turn as a merge does. Every
/// block is hashed `passes` times while the next one moves.
void move_runs(FileSystem& files, const SpillSettings& settings, int passes) {
    Budget budget(8 * kMiB);
    BlockCache cache(budget, 0);
    Context context(cache);
    Array<std::byte> buffers(context);
    buffers.assign(2 * kBlockBytes, std::byte{1});
    const auto buffer = [&](std::size_t block) {
        return buffers.span().subspan(block % 2 * kBlockBytes, kBlockBytes);
    };
    const std::uint64_t expected = checksum(buffer(0));

    SpillSpace space(files, settings);
    SpillFile file(space);
    IoQueue queue(space);
    for (std::size_t step = 0; step < 2 * kBlocks; ++step) {
        const std::size_t merged = step % kRuns * kBlocksPerRun + step % kBlocks / kRuns;
        const IoQueue::Ticket transfer = step < kBlocks
                                             ? queue.write(file, file.reserve(kBlockBytes), buffer(step))
                                             : queue.read(file, merged * kBlockBytes, buffer(step));
        for (int pass = 0; pass < passes; ++pass) {
            if (checksum(buffer(step + 1)) != expected) throw std::runtime_error("a block came back changed");
        }
        queue.wait(transfer);
    }
    if (settings.method == IoMethod::kIoUring && space.method_in_use() == "sync")
        throw std::runtime_error("io_uring is refused");
}

void report_transfers(const std::string& directory, int passes) {
    DirectFiles direct;
    std::array<std::vector<double>, 4> times;
    // The ways do not take turns. A virtual machine may give idle memory back to its host during the direct
    // rounds, and whichever way came next would pay every time to fetch its page cache again.
    for (std::size_t way = 0; way < times.size(); ++way) {
        for (int round = 0; round < kRounds; ++round) {
            const SpillSettings settings{.directory = directory,
                                         .method = way % 2 == 0 ? IoMethod::kIoUring : IoMethod::kSync};
            times[way].push_back(
                1e3 * seconds_of([&] { move_runs(way < 2 ? system_files() : direct, settings, passes); }));
        }
    }
    fmt::print("| {} MB out and back, {} | {:.0f} | {:.0f} | {:.0f} | {:.0f} |\n",
               kBlocks * kBlockBytes / kMiB, passes > 0 ? "with work" : "no work", median(times[0]),
               median(times[1]), median(times[2]), median(times[3]));
}

void report_sorts(const std::string& directory) {
    Connection connection =
        Database(Options{.memory_limit = kMiB << 10, .temp_directory = directory}).connect();
    connection.execute(
        "CREATE TABLE t AS SELECT i * 1103515245 % 2147483647 AS token, repeat('x', 90) AS filler"
        " FROM generate_series(1::bigint, 5000000) g(i); SET work_mem = '48MB'");
    for (const int threads : {1, 2}) {
        std::array<std::vector<double>, 2> times;
        for (int round = 0; round < 2 * kRounds; ++round) {
            connection.execute(fmt::format("SET threads = {}; SET io_method = {}", threads,
                                           round % 2 == 0 ? "io_uring" : "sync"));
            times.at(round % 2 != 0)
                .push_back(1e3 * seconds_of([&] {
                               connection.execute(
                                   "SELECT max(filler) FROM (SELECT * FROM t ORDER BY token OFFSET 1) s");
                           }));
        }
        fmt::print("| sorting 515 MB in 48 MB, threads = {} | {:.0f} | {:.0f} | | |\n", threads,
                   median(times[0]), median(times[1]));
    }
}

}  // namespace
}  // namespace sortie::benchmarks

int main(int count, char** arguments) try {
    const std::string directory = count > 1 ? arguments[1] : "/tmp";
    fmt::print(
        "| ms | io_uring, buffered | sync, buffered | io_uring, direct | sync, direct |\n| --- | ---: | ---: "
        "| ---: | ---: |\n");
    for (const int passes : {0, 32}) sortie::benchmarks::report_transfers(directory, passes);
    sortie::benchmarks::report_sorts(directory);
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
