// Aligns two streams in time: what each hour's electricity cost, at the prices in force, in 16 MB.
//
//   align
//
// A meter reports every second, and the price changes at moments of its own. Both are made up here, as they
// are read.

#include <chrono>
#include <iostream>
#include <sortie/sortie.hpp>

namespace {

using namespace std::chrono_literals;

constexpr std::chrono::sys_days kStart = 2024y / 3 / 1;
constexpr auto kLength = std::chrono::days(30);

/// A row about every `period`, whose value is a function of its number.
sortie::TableSource stream(const char* column, std::chrono::seconds period, long (*value_of)(long)) {
    const long count = kLength / period;
    const auto open = [=] {
        return [=, number = 0L](sortie::RowWriter& rows) mutable {
            const auto jitter = std::chrono::milliseconds(number * 7919 % 900);
            rows.append(sortie::Timestamp(kStart + number * period + jitter), value_of(number));
            return ++number < count;
        };
    };
    return {.columns = {{"at", sortie::SqlType::kTimestamp}, {column, sortie::SqlType::kBigint}},
            .open = open,
            .estimated_rows = static_cast<double>(count)};
}

constexpr std::string_view kDearestHours = R"(
    SELECT date_trunc('hour', m.at) AS hour,
           round(sum(m.watts * p.cents_per_kwh) / 3600000, 2) AS cents,
           median(m.watts) AS median_watts
    FROM meter m ASOF JOIN price p ON p.at <= m.at
    GROUP BY ALL
    ORDER BY cents DESC, hour
    LIMIT 3)";

}  // namespace

int main() try {
    sortie::Connection connection = sortie::Database(sortie::Options{.memory_limit = 16 << 20}).connect();
    connection.create_source("meter", stream("watts", 1s, [](long n) { return 200 + n / 60 * 37 % 1801; }));
    connection.create_source("price", stream("cents_per_kwh", 437s, [](long n) { return 15 + n * n % 23; }));
    for (const sortie::Row& row : connection.query(kDearestHours)) {
        std::cout << row.get<std::string_view>("hour") << "  " << row.get<std::string_view>("cents")
                  << " cents, typically " << row.get<double>("median_watts") << " W\n";
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
