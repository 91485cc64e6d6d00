#pragma once

#include "memory/budget.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {

/// How many values the statistics of one table may hold under a memory limit. Its columns share them.
std::size_t affordable_values(std::size_t memory_limit);

/// Makes statistics that are charged to the budget as they grow, and for as long as they live.
class StatisticsBuilder {
public:
    StatisticsBuilder(std::uint64_t rows, std::size_t columns, std::size_t most_values, Budget& budget);

    /// Of more values than its share, keeps the commonest and evenly spaced bounds.
    void add(ColumnStatistics column);
    std::shared_ptr<TableStatistics> statistics() const { return {charged_, &charged_->statistics}; }

private:
    struct Charged {
        Reservation memory;
        TableStatistics statistics;
    };

    std::shared_ptr<Charged> charged_;
    std::size_t values_per_column_;
};

}  // namespace sortie::engine
