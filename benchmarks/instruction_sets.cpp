// Usage: instruction_sets DATABASE QUERIES. Times each large query with and without AVX-512.

#include <fmt/format.h>
#include <hwy/targets.h>

#include <cmath>
#include <fstream>
#include <sortie/sortie.hpp>

#include "benchmarks/measure.hpp"

namespace {

constexpr int kRoundsForEachSet = 5;

void compare_instruction_sets(sortie::Connection& connection, const std::string& name,
                              const std::string& query) {
    std::array<double, 2> best{INFINITY, INFINITY};
    for (std::size_t run = 0; run < kRoundsForEachSet * best.size(); ++run) {
        hwy::DisableTargets(run % 2 == 0 ? HWY_AVX3 | HWY_AVX3_DL : 0);
        best[run % 2] =
            std::min(best[run % 2], sortie::benchmarks::seconds_of([&] { connection.execute(query); }));
    }
    fmt::print("| {} | {:.1f} | {:.1f} |\n", name, 1e3 * best[0], 1e3 * best[1]);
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
