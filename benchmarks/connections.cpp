// Runs each query on a connection and thread of its own, all at once, and prints the peak RSS in MB.
// Usage: connections DATABASE MEMORY_LIMIT QUERY...

#include <fmt/format.h>

#include <future>
#include <sortie/sortie.hpp>

#include "benchmarks/measure.hpp"

int main(int count, char** arguments) try {
    if (count < 4) throw std::runtime_error("usage: connections DATABASE MEMORY_LIMIT QUERY...");
    sortie::Database database(arguments[1],
                              {.read_only = true, .settings = {{"memory_limit", arguments[2]}}});
    std::vector<std::future<std::uint64_t>> running;
    for (const char* query : std::span(arguments + 3, arguments + count)) {
        running.push_back(
            std::async(std::launch::async, [&, query] { return database.connect().execute(query); }));
    }
    for (auto& query : running) query.get();
    fmt::print("{}\n", sortie::benchmarks::peak_rss());
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
