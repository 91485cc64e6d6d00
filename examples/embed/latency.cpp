// Exact latency percentiles for each endpoint of a request log, however long, in 32 MB.
//
//   latency requests.log
//
// A line of the log is a time, a method, a path, a status and the milliseconds taken.

#include <fstream>
#include <iomanip>
#include <iostream>
#include <sortie/sortie.hpp>
#include <sstream>

namespace {

/// The log as a table. Its lines go straight into the query, and are stored nowhere.
sortie::TableSource request_log(const std::filesystem::path& path) {
    constexpr double kTypicalLineBytes = 50;
    const auto open = [path] {
        auto log = std::make_shared<std::ifstream>(path);
        if (!*log) throw std::runtime_error("cannot open " + path.string());
        return [log, number = 0L](sortie::RowWriter& rows) mutable {
            std::string line;
            if (!std::getline(*log, line)) return false;
            ++number;
            std::string time, method, target;
            int status = 0;
            double milliseconds = 0;
            if (std::istringstream(line) >> time >> method >> target >> status >> milliseconds) {
                rows.append(method, target, status, milliseconds);
            } else if (!time.empty()) {
                throw std::runtime_error("line " + std::to_string(number) + " is not a request");
            }
            return true;
        };
    };
    using enum sortie::SqlType;
    return {.columns = {{"method", kText}, {"path", kText}, {"status", kInteger}, {"ms", kDouble}},
            .open = open,
            .estimated_rows = static_cast<double>(std::filesystem::file_size(path)) / kTypicalLineBytes};
}

/// /users/17/cart?page=2 is /users/:id/cart.
std::string route(std::string_view path) {
    path = path.substr(0, path.find('?'));
    std::string result;
    while (!path.empty()) {
        const std::string_view part = path.substr(0, path.find('/', 1));
        const bool is_number =
            part.size() > 1 && part.find_first_not_of("0123456789", 1) == std::string_view::npos;
        result += is_number ? "/:id" : part;
        path.remove_prefix(part.size());
    }
    return result;
}

constexpr std::string_view kReport = R"(
    SELECT method || ' ' || route(path) AS endpoint,
           count(*) AS requests,
           count(*) FILTER (WHERE status >= $1) AS errors,
           percentile_disc(0.50) WITHIN GROUP (ORDER BY ms) AS p50,
           percentile_disc(0.95) WITHIN GROUP (ORDER BY ms) AS p95,
           percentile_disc(0.99) WITHIN GROUP (ORDER BY ms) AS p99
    FROM requests
    GROUP BY 1
    ORDER BY p99 DESC, endpoint)";

void print_report(const std::filesystem::path& log) {
    sortie::Database database(sortie::Options{.memory_limit = 32 << 20});
    sortie::Connection connection = database.connect();
    connection.create_source("requests", request_log(log));
    connection.create_function("route", route);

    std::cout << "requests  errors     p50     p95     p99  endpoint\n" << std::fixed << std::setprecision(1);
    for (const sortie::Row& row : connection.query(kReport, 500)) {
        for (const char* count : {"requests", "errors"}) std::cout << std::setw(8) << row.get<long>(count);
        for (const char* time : {"p50", "p95", "p99"}) std::cout << std::setw(8) << row.get<double>(time);
        std::cout << "  " << row.get<std::string_view>("endpoint") << '\n';
    }
    std::cerr << "peak memory: " << (database.memory().peak >> 20) << " MB\n";
}

}  // namespace

int main(int count, char** arguments) {
    try {
        if (count != 2) throw std::runtime_error("usage: latency LOG");
        print_report(arguments[1]);
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
