// Stops a statement at moments spread over its run, and prints the longest that a cancel from another
// thread, and then statement_timeout, took to return, in ms. Changes are rolled back.
// Usage: cancel DATABASE MEMORY_LIMIT STATEMENT

#include <fmt/format.h>

#include <sortie/sortie.hpp>
#include <thread>

#include "benchmarks/measure.hpp"

namespace sortie::benchmarks {
namespace {

constexpr int kMoments = 6;

/// Seconds until the statement returned, whether stopped or finished.
double run_until_stopped(Connection& connection, const char* statement) {
    return seconds_of([&] {
        try {
            connection.execute(statement);
        } catch (const Error& error) {
            if (error.sqlstate() != "57014") throw;
        }
    });
}

double worst_delay(Connection& connection, const char* statement, double whole, bool by_timeout) {
    double worst = 0;
    for (int moment = 0; moment < kMoments; ++moment) {
        const auto after =
            std::chrono::milliseconds(1 + static_cast<int>(1e3 * whole * (moment + 0.5) / kMoments));
        const Transaction transaction = connection.transaction();
        if (by_timeout) connection.execute(fmt::format("SET statement_timeout = {}", after.count()));
        const std::jthread canceller([&] {
            if (by_timeout) return;
            std::this_thread::sleep_for(after);
            connection.cancel();
        });
        worst = std::max(worst,
                         1e3 * run_until_stopped(connection, statement) - static_cast<double>(after.count()));
    }
    return worst;
}

}  // namespace
}  // namespace sortie::benchmarks

int main(int count, char** arguments) try {
    using namespace sortie::benchmarks;
    if (count != 4) throw std::runtime_error("usage: cancel DATABASE MEMORY_LIMIT STATEMENT");
    sortie::Connection connection =
        sortie::Database(arguments[1], {.settings = {{"memory_limit", arguments[2]}}}).connect();
    double whole = 0;
    for (int warming = 0; warming < 2; ++warming) {
        const sortie::Transaction transaction = connection.transaction();
        whole = run_until_stopped(connection, arguments[3]);
    }
    for (const bool by_timeout : {false, true})
        fmt::print("{}\n", worst_delay(connection, arguments[3], whole, by_timeout));
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
