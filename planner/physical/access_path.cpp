#include "planner/physical/access_path.hpp"

#include <algorithm>

#include "planner/physical/carry_over.hpp"
#include "planner/physical/scan_bounds.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {
namespace {

// Costs are for each row, as multiples of reading it in a heap scan.
constexpr double kIndexRowCost = 1.5;   // when the rows lie in the index's order
constexpr double kCachedJumpCost = 2;   // more when they do not, in a table that fits the CPU's cache
constexpr double kJumpCost = 25;        // and in one that does not
constexpr double kSealedJumpCost = 60;  // to a sealed row, whose values lie apart
constexpr double kSortCost = 5;
constexpr double kIncrementalSortCost = 3;
constexpr double kTopNCost = 0.5;
constexpr std::uint64_t kCachedPages = 1024;
constexpr std::uint64_t kSmallPages = 64;  // however they are read, it takes no time
// A small table may have grown since it was planned for, and an index is then the safer guess.
constexpr double kFewestRowsAssumed = 100;

struct Path {
    std::optional<IndexAccess> access;
    Ordering order;
    std::vector<bool> settled;  // for each conjunct
    double cost = 0;
};

class PathChooser {
public:
    PathChooser(const Plan& plan, const Conjuncts& conjuncts, const Wish& wish, const Estimator& estimator)
        : plan_(plan),
          scan_(*plan.as<Scan>()),
          conjuncts_(conjuncts),
          fixed_(columns_fixed_by(conjuncts, plan.output)),
          wish_{significant_keys(wish.order, fixed_), wish.rows},
          estimator_(estimator),
          table_rows_(std::max(plan.estimate.rows, kFewestRowsAssumed)),
          result_rows_(std::max(table_rows_ * share_of(conjuncts), 1.0)) {}

    Path heap_path() const {
        return {{}, {}, std::vector<bool>(conjuncts_.size()), total_cost(table_rows_, {})};
    }

    Path index_path(const Index& index, bool backward) const {
        Path path{
            IndexAccess{.index = &index, .backward = backward}, {}, std::vector<bool>(conjuncts_.size())};
        match_conjuncts(path);
        Conjuncts used;
        for (std::size_t i = 0; i < conjuncts_.size(); ++i) {
            if (path.settled[i]) used.push_back(conjuncts_[i]);
        }
        const bool finds_one_row = index.unique && path.access->equal.size() == index.keys.size();
        path.access->selectivity = finds_one_row ? 1 / table_rows_ : share_of(used);

        for (const IndexKey& key : index.keys) {
            const std::optional<ColumnId> column = column_for(key);
            if (!column) break;
            path.order.push_back({*column, backward ? key.direction.reversed() : key.direction});
        }
        path.order = significant_keys(path.order, fixed_);
        path.access->is_divisible = !backward && !wish_.rows && path.access->equal.size() < index.keys.size();
        path.cost = total_cost(table_rows_ * path.access->selectivity * row_cost(index), path.order);
        return path;
    }

private:
    double share_of(const Conjuncts& conjuncts) const {
        return conjuncts.empty() ? 1 : estimator_.selectivity(*join_conjuncts(conjuncts));
    }

    std::optional<ColumnId> column_for(const IndexKey& key) const {
        return column_of_field(plan_.output, scan_.fields, key.column);
    }

    /// Takes equalities for as many leading keys as have one, then bounds on the next.
    void match_conjuncts(Path& path) const {
        IndexAccess& access = *path.access;
        const ColumnSet columns = set_of(plan_.output);
        for (const IndexKey& key : access.index->keys) {
            const auto take = [&](Meaning meaning, Meaning or_equal) -> std::optional<IndexAccess::Bound> {
                for (std::size_t i = 0; i < conjuncts_.size(); ++i) {
                    const std::optional<Comparison> found = as_comparison(conjuncts_[i], columns);
                    if (!found || found->column != column_for(key) ||
                        (found->meaning != meaning && found->meaning != or_equal))
                        continue;
                    path.settled[i] = true;
                    return IndexAccess::Bound{*found->value, found->meaning == or_equal};
                }
                return {};
            };
            std::optional<IndexAccess::Bound> equal = take(Meaning::kEqual, Meaning::kEqual);
            if (!equal) {
                access.lower = take(Meaning::kGreater, Meaning::kGreaterOrEqual);
                access.upper = take(Meaning::kLess, Meaning::kLessOrEqual);
                return;
            }
            access.equal.push_back(std::move(equal->value));
            access.fixed.push_back(*column_for(key));
        }
    }

    double row_cost(const Index& index) const {
        const Table& table = *scan_.table;
        double correlation =
            table.statistics ? table.statistics->columns[index.keys[0].column].correlation : 0;
        // Later keys shuffle the rows within each value of the first.
        if (index.keys.size() > 1) correlation *= 0.95;
        const double sealed =
            static_cast<double>(table.sealed_rows) / std::max(static_cast<double>(table.rows), 1.0);
        const double jump = std::lerp(table.pages <= kCachedPages ? kCachedJumpCost : kJumpCost,
                                      kSealedJumpCost, table.pages <= kSmallPages ? 0 : sealed);
        return kIndexRowCost + (1 - correlation * correlation) * jump;
    }

    /// The cost of reading, plus that of the sort that would still be needed, for the rows wished for.
    double total_cost(double reading, const Ordering& order) const {
        const std::size_t presorted = shared_prefix(order, wish_.order);
        const double wanted = std::min(wish_.rows.value_or(result_rows_), result_rows_);
        if (presorted == wish_.order.size()) return reading * wanted / result_rows_;
        if (presorted == 0) return reading + result_rows_ * kTopNCost + wanted * kSortCost;
        const std::vector<ColumnId> prefix = columns_of(wish_.order);
        const double group = result_rows_ / estimator_.count_groups({prefix.data(), presorted}, result_rows_);
        return (reading + result_rows_ * kIncrementalSortCost) *
               std::min((wanted + group) / result_rows_, 1.0);
    }

    const Plan& plan_;
    const Scan& scan_;
    const Conjuncts& conjuncts_;
    ColumnSet fixed_;
    Wish wish_;
    const Estimator& estimator_;
    double table_rows_;
    double result_rows_;
};

}  // namespace

AccessPath choose_access_path(Plan& scan, Conjuncts conjuncts, const Wish& wish, bool may_use_indexes,
                              Estimator& estimator) {
    if (auto* filter = scan.as<Filter>()) {
        Conjuncts own;
        split_conjuncts(std::move(filter->condition), own);
        conjuncts.insert(conjuncts.begin(), std::move_iterator(own.begin()), std::move_iterator(own.end()));
        remove_top(scan);
    }
    estimator.estimate_node(scan);
    const PathChooser chooser(scan, conjuncts, wish, estimator);
    Path best = chooser.heap_path();
    for (const Index& index : scan.as<Scan>()->table->indexes) {
        for (const bool backward : {false, true}) {
            if (!may_use_indexes || (backward && wish.order.empty())) continue;
            if (Path path = chooser.index_path(index, backward); path.cost < best.cost)
                best = std::move(path);
        }
    }
    const Scan& node = *scan.as<Scan>();
    PhysicalPlan chosen{physical::HeapScan{node}, {}, scan.output, {}, std::move(best.order)};
    if (best.access) {
        estimator.narrow_scan(scan,
                              column_of_field(scan.output, node.fields, best.access->index->keys[0].column),
                              best.access->selectivity);
        chosen.node = physical::IndexScan{node, std::move(*best.access)};
    }
    chosen.estimate = scan.estimate;

    Conjuncts rest;
    for (std::size_t i = 0; i < conjuncts.size(); ++i) {
        if (!best.settled[i]) rest.push_back(std::move(conjuncts[i]));
    }
    if (auto* whole = chosen.as<physical::HeapScan>())
        whole->bounds = find_scan_bounds(node, scan.output, rest);
    filter_by(scan, std::move(rest));
    if (scan.as<Filter>()) chosen = carry_over<Filter>(scan, list_of(std::move(chosen)), estimator);
    return {std::move(chosen), best.cost};
}

}  // namespace sortie::engine
