#include "storage/catalog/statistics_builder.hpp"

#include <algorithm>

#include "storage/catalog/footprint.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kBytesPerLongValue = 200;  // ANALYZE cuts text at 128 bytes

void thin_out(ColumnStatistics& column, std::size_t most) {
    if (column.common.size() + column.histogram.size() <= most) return;
    const std::size_t bounds =
        std::min(column.histogram.size(), most - std::min(column.common.size(), most / 2));
    std::vector<Value> histogram(bounds < 2 ? 0 : bounds);
    for (std::size_t i = 0; i < histogram.size(); ++i)
        histogram[i] = std::move(column.histogram[i * (column.histogram.size() - 1) / (bounds - 1)]);
    column.histogram = std::move(histogram);
    column.common.resize(std::min(column.common.size(), most - column.histogram.size()));
    column.common.shrink_to_fit();
}

}  // namespace

std::size_t affordable_values(std::size_t memory_limit) { return memory_limit / 16 / kBytesPerLongValue; }

StatisticsBuilder::StatisticsBuilder(std::uint64_t rows, std::size_t columns, std::size_t most_values,
                                     Budget& budget)
    : charged_(std::make_shared<Charged>(Charged{Reservation(budget), {rows}})),
      values_per_column_(most_values / std::max<std::size_t>(columns, 1)) {
    charged_->memory.grow(columns * sizeof(ColumnStatistics));
    charged_->statistics.columns.reserve(columns);
}

void StatisticsBuilder::add(ColumnStatistics column) {
    thin_out(column, values_per_column_);
    charged_->memory.grow(footprint(column) - sizeof column);
    charged_->statistics.columns.push_back(std::move(column));
}

}  // namespace sortie::engine
