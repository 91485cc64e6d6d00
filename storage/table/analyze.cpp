// Each column of the sample is sorted. Its runs of equal values then give the common values and an estimate
// of how many differ, and the rest is cut into the equal parts of the histogram.

#include "storage/table/analyze.hpp"

#include <algorithm>

#include "storage/catalog/catalog.hpp"
#include "storage/catalog/statistics_builder.hpp"
#include "storage/table/dependencies.hpp"
#include "storage/table/distinct_sketch.hpp"
#include "storage/table/sample.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostSampledRows = 12000;  // shares come out within about 1% of the table
constexpr std::size_t kFewestSampledRows = 30;
constexpr std::size_t kMostSampleBytes = 8 * kMiB;
constexpr std::size_t kMostCommonValues = 50;
constexpr std::size_t kHistogramParts = 64;
constexpr std::size_t kLongestKeptValue = 128;

/// Haas and Stokes's estimate, from how many values the sample has, and how many of them just once.
double estimate_distinct(double sampled, double total, double seen, double seen_once) {
    return std::clamp(sampled * seen / (sampled - seen_once + seen_once * sampled / total), seen,
                      std::max(total, seen));
}

/// Whether it is of a kind that is joined and grouped by, and quick to read whole.
bool may_be_key(Type type, const ColumnStatistics& column) {
    constexpr double kLongestKey = 16;
    return type.form() == Form::kInt || (type.form() == Form::kBytes && column.average_length <= kLongestKey);
}

struct EqualCells {
    std::uint32_t first;
    std::uint32_t count;
};

void put_commonest_first(std::span<EqualCells> runs) {
    std::ranges::sort(runs, [](EqualCells a, EqualCells b) {
        return a.count != b.count ? a.count > b.count : a.first < b.first;
    });
}

/// A column of the sample without its NULLs, in order.
template <class T>
class SortedColumn {
public:
    SortedColumn(const Field& field, std::span<const RowPointer> rows, Context& context)
        : type_(field.type), cells_(context), runs_(context) {
        cells_.reserve(rows.size());
        field.with_reader([&](auto read) {
            if constexpr (std::is_same_v<decltype(read(nullptr)), T>) {
                for (const RowPointer row : rows) {
                    if (!field.is_null(row))
                        cells_.push_back({read(row), static_cast<std::uint32_t>(cells_.size())});
                }
            }
        });
        std::sort(cells_.begin(), cells_.end(), [](const Cell& a, const Cell& b) {
            const int order = compare(a.value, b.value);
            return order != 0 ? order < 0 : a.position < b.position;
        });
        for (std::uint32_t i = 0; i < cells_.size(); ++i) {
            if (i == 0 || compare(cells_[i - 1].value, cells_[i].value) != 0) runs_.push_back({i, 0});
            ++runs_.back().count;
        }
    }

    /// Whether so many values were seen just once, yet not all, that the sample says little of their number.
    bool is_inconclusive() const {
        const auto seen_once = static_cast<std::size_t>(std::ranges::count(runs_, 1U, &EqualCells::count));
        return seen_once > runs_.size() / 10 && seen_once < runs_.size();
    }

    void summarize(ColumnStatistics& out, double sampled_rows, double table_rows) {
        const auto count = static_cast<double>(cells_.size());
        out.null_share = 1 - count / sampled_rows;
        if (cells_.empty()) return;
        const auto seen_once = static_cast<double>(std::ranges::count(runs_, 1U, &EqualCells::count));
        out.distinct = estimate_distinct(count, table_rows * count / sampled_rows,
                                         static_cast<double>(runs_.size()), seen_once);
        // These were sorted by their bytes, which tells only which are equal.
        if (has_structure(type_) || is_json(type_)) return;
        out.correlation = correlation();
        take_common(out, sampled_rows);
        take_histogram(out);
    }

private:
    struct Cell {
        T value;
        std::uint32_t position;
    };

    // Spearman's rank correlation.
    double correlation() const {
        const auto n = static_cast<double>(cells_.size());
        double squares = 0;
        for (std::size_t rank = 0; rank < cells_.size(); ++rank) {
            const double gap = static_cast<double>(rank) - cells_[rank].position;
            squares += gap * gap;
        }
        return n < 2 ? 1 : 1 - 6 * squares / (n * (n * n - 1));
    }

    bool is_too_long(T value) const {
        if constexpr (std::is_same_v<T, std::string_view>) return value.size() > kLongestKeptValue;
        return false;
    }

    Value kept(T value) const {
        if constexpr (std::is_same_v<T, std::string_view>) {
            value = value.substr(0, kLongestKeptValue);
            return std::string(is_string(type_) ? value.substr(0, valid_utf8_prefix(value)) : value);
        } else {
            return value;
        }
    }

    /// Keeps every value if there are few, and otherwise those too frequent to be chance.
    void take_common(ColumnStatistics& out, double sampled_rows) {
        put_commonest_first(runs_.span());
        const double expected = static_cast<double>(cells_.size()) / out.distinct;
        const double threshold =
            out.distinct <= kMostCommonValues ? 0 : expected + 4 * std::sqrt(expected) + 2;
        for (EqualCells& run : runs_) {
            if (run.count < threshold || out.common.size() == kMostCommonValues) break;
            if (is_too_long(cells_[run.first].value)) continue;
            out.common.push_back({kept(cells_[run.first].value), run.count / sampled_rows});
            for (Cell& cell : cells_.span().subspan(run.first, run.count)) cell.position = kIsCommon;
        }
    }

    void take_histogram(ColumnStatistics& out) {
        const Cell* end = std::remove_if(cells_.begin(), cells_.end(),
                                         [](const Cell& cell) { return cell.position == kIsCommon; });
        const auto count = static_cast<std::size_t>(end - cells_.begin());
        if (count < 2) return;
        const std::size_t parts = std::min(kHistogramParts, count - 1);
        out.histogram.reserve(parts + 1);
        for (std::size_t i = 0; i <= parts; ++i)
            out.histogram.push_back(kept(cells_[i * (count - 1) / parts].value));
    }

    static constexpr std::uint32_t kIsCommon = ~std::uint32_t{0};

    Type type_;
    Array<Cell> cells_;
    Array<EqualCells> runs_;
};

}  // namespace

std::shared_ptr<const TableStatistics> analyze(const Snapshot& snapshot, const Table& table, Context& context,
                                               const Interrupt& interrupt) {
    const RowCounts counts = count_rows(snapshot, table);
    if (counts.rows == 0) return nullptr;
    const auto rows = static_cast<double>(counts.rows);
    const std::size_t fixed = table.layout.fixed_bytes();
    const std::size_t row_bytes =
        std::clamp<std::size_t>(counts.bytes / counts.rows, fixed, fixed + kPageBytes);
    const std::size_t affordable = std::min(context.budget().limit() / 16, kMostSampleBytes) / row_bytes;
    Sample sample(snapshot, table, context);
    sample.take(static_cast<double>(std::clamp(affordable, kFewestSampledRows, kMostSampledRows)) / rows,
                interrupt);
    if (sample.rows.empty()) return nullptr;

    // The table knows its size. The sample may miss rare long values, so it says only who has it.
    const double variable_bytes =
        std::max(static_cast<double>(counts.bytes) / rows - static_cast<double>(fixed), 0.0);
    double sampled_bytes = 0;
    for (const Field& field : table.layout.fields()) {
        if (field.type.form() == Form::kBytes) sampled_bytes += ++sample.lengths[field.index];
    }

    const std::vector<std::uint64_t> determinants =
        find_determinants(table.layout, sample.rows.span(), context);
    Budget& budget = context.budget();
    StatisticsBuilder builder(counts.rows, table.columns.size(), affordable_values(budget.limit()), budget);
    for (const Field& field : table.layout.fields()) {
        interrupt.check();
        ColumnStatistics column;
        if (sampled_bytes > 0)
            column.average_length = variable_bytes * sample.lengths[field.index] / sampled_bytes;
        with_form(field.type.form(), [&]<class T>(T) {
            SortedColumn<T> sorted(field, sample.rows.span(), context);
            sorted.summarize(column, static_cast<double>(sample.rows.size()), rows);
            if (sample.rows.size() < counts.rows / 2 && may_be_key(field.type, column) &&
                sorted.is_inconclusive())
                column.distinct = std::min(count_distinct(snapshot, table, field, context, interrupt), rows);
        });
        column.determinants = determinants[field.index];
        builder.add(std::move(column));
    }
    return builder.statistics();
}

bool needs_analyzing(const Snapshot& snapshot, const Table& table) {
    // Updates to a small table would otherwise have it analyzed every few statements.
    constexpr std::uint64_t kFewestChanges = 500;
    const RowCounts counts = count_rows(snapshot, table);
    const std::uint64_t analyzed = table.statistics ? table.statistics->rows : 0;
    return counts.rows > 2 * analyzed || counts.rows < analyzed / 2 ||
           snapshot.segments[table.heap].changes > kFewestChanges + analyzed / 5;
}

}  // namespace sortie::engine
