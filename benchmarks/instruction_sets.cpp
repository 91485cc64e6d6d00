// Usage: instruction_sets DATABASE QUERIES. Times each large query with and without AVX-512.

#include <fmt/format.h>
#include <hwy/targets.h>

#include <chrono>
#include <fstream>
#include <sortie/sortie.hpp>

namespace {

constexpr int kRoundsForEachSet = 5;

void compare_instruction_sets(sortie::Connection& connection, const std::string& name,
                              const std::string& query) {
    using Milliseconds = std::chrono::duration<double, std::milli>;
    std::array<Milliseconds, 2> best{Milliseconds::max(), Milliseconds::max()};
    for (std::size_t run = 0; run < kRoundsForEachSet * best.size(); ++run) {
        hwy::DisableTargets(run % 2 == 0 ? HWY_AVX3 | HWY_AVX3_DL : 0);
        const auto start = std::chrono::steady_clock::now();
        connection.execute(query);
        best[run % 2] = std::min<Milliseconds>(best[run % 2], std::chrono::steady_clock::now() - start);
    }
    fmt::print("| {} | {:.1f} | {:.1f} |\n", name, best[0].count(), best[1].count());
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) throw std::runtime_error("usage: instruction_sets DATABASE QUERIES");
    if ((hwy::SupportedTargets() & HWY_AVX3) == 0) throw std::runtime_error("this processor has no AVX-512");
    sortie::Connection connection = sortie::Database(argv[1], {.read_only = true}).connect();
    fmt::print("| query | AVX2 ms | AVX-512 ms |\n| --- | ---: | ---: |\n");
    std::ifstream queries(argv[2]);
    const std::string heading = "-- name: ";
    for (std::string line, query; std::getline(queries, line);) {
        if (line.starts_with(heading) && !line.starts_with(heading + "small_") &&
            std::getline(queries, query)) {
            compare_instruction_sets(connection, line.substr(heading.size()), query);
        }
    }
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
