#include "planner/physical/access_path.hpp"

#include <algorithm>

#include "planner/estimate/costs.hpp"
#include "planner/physical/carry_over.hpp"
#include "planner/physical/index_match.hpp"
#include "planner/physical/scan_bounds.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

// A small table may have grown since it was planned for, and an index is then the safer guess.
constexpr double kFewestRowsAssumed = 100;
constexpr std::size_t kMostBranches = 16;    // each must test for all those before it
constexpr std::size_t kLargestMoved = 1000;  // in parts; a lookup compiles its conditions for each row

struct Path {
    std::optional<IndexMatch> match;
    Ordering order;
    double cost = 0;
    bool is_in_order = false;
    /// In place of the above: the conditions of each branch of an OR. No row meets those of two.
    std::vector<Conjuncts> branches = {};
};

class PathChooser {
public:
    PathChooser(const Plan& scan, const Conjuncts& conjuncts, const Wish& wish, const Estimator& estimator)
        : plan_(scan),
          scan_(*scan.as<Scan>()),
          conjuncts_(conjuncts),
          fixed_(columns_fixed_by(conjuncts, scan.output)),
          wish_{significant_keys(wish.order, fixed_), wish.rows},
          estimator_(estimator),
          table_rows_(std::max(scan.estimate.rows, kFewestRowsAssumed)) {}

    Path best_path(IndexUse use, bool may_branch) {
        const bool has_choice = use != IndexUse::kNever && !scan_.table->indexes.empty();
        if (has_choice || wish_.rows)
            result_rows_ = std::max(table_rows_ * estimator_.selectivity(conjuncts_), 1.0);
        Path best = costed({}, use == IndexUse::kToLookUp ? HUGE_VAL : table_rows_);
        if (!has_choice) return best;
        const auto consider = [&](Path path) {
            if (path.cost < best.cost) best = std::move(path);
        };
        for (const Index& index : scan_.table->indexes) {
            const Expression* membership = index.condition ? test_of(*index.condition) : nullptr;
            if (index.condition && membership == nullptr) continue;
            IndexMatch match = match_index(plan_, index, conjuncts_);
            if (membership != nullptr) match.used.push_back(*membership);
            if (use == IndexUse::kToLookUp && !reads_other_row(match.used)) continue;
            if (!wish_.order.empty()) consider(index_path(match, true));
            const bool ties = best.match && best.match->access.index == &index;
            Path forward = index_path(std::move(match), false);
            if (forward.cost < best.cost || (ties && forward.cost == best.cost)) best = std::move(forward);
        }
        for (std::size_t i = 0; may_branch && i < conjuncts_.size(); ++i) {
            if (conjuncts_[i].as<Or>() && best.cost > kRunCost) consider(branching_path(i, use));
        }
        return best;
    }

private:
    /// The conjunct that is just this boolean column of the table, if there is one.
    const Expression* test_of(std::size_t field) const {
        const std::optional<ColumnId> column = column_of_field(plan_.output, scan_.fields, field);
        for (const Expression& conjunct : conjuncts_) {
            if (column && plain_column(conjunct) == column) return &conjunct;
        }
        return nullptr;
    }

    bool reads_other_row(const Conjuncts& conjuncts) const {
        const ColumnSet own = set_of(plan_.output);
        return std::ranges::any_of(conjuncts, [&](const Expression& conjunct) {
            return !std::ranges::includes(own, columns_read(conjunct));
        });
    }

    Path index_path(IndexMatch match, bool backward) const {
        IndexAccess& access = match.access;
        const Index& index = *access.index;
        access.backward = backward;
        const double seeks = access.list() ? count_elements(access.points[*access.list()].value) : 1;
        const bool finds_one_row =
            index.unique && access.points.size() == index.keys.size() &&
            !contains(access.points, Meaning::kNotDistinct, &IndexAccess::Point::meaning);
        access.selectivity = finds_one_row ? seeks / table_rows_ : estimator_.selectivity(match.used);
        access.is_divisible =
            !backward && !wish_.rows && !access.list() && access.points.size() < index.keys.size();

        Ordering order;
        for (const IndexKey& key : index.keys) {
            const std::optional<ColumnId> column = column_of_field(plan_.output, scan_.fields, key.column);
            if (!column) break;
            Direction direction = backward ? key.direction.reversed() : key.direction;
            // Where there are no NULLs, they lie wherever they are wished for.
            const auto wished = std::ranges::find(wish_.order, *column, &SortKey::column);
            if (wished != wish_.order.end() &&
                (column == match.not_null || scan_.table->columns[key.column].not_null))
                direction.nulls_first = wished->direction.nulls_first;
            order.push_back({*column, direction});
        }
        const double reading =
            (seeks - 1) * kSeekCost + table_rows_ * access.selectivity * index_row_cost(*scan_.table, index);
        return costed({std::move(match), significant_keys(order, fixed_)}, reading);
    }

    Path branching_path(std::size_t position, IndexUse use) const {
        const std::vector<Expression>& branches = conjuncts_[position].args;
        const auto is_unrepeatable = [](const Expression& part) {
            return is_volatile(part) || has_varying_subquery(part);
        };
        if (branches.size() > kMostBranches || std::ranges::any_of(conjuncts_, is_unrepeatable))
            return {.cost = HUGE_VAL};
        Path path;
        double reading = 0;
        for (std::size_t i = 0; i < branches.size(); ++i) {
            Conjuncts& own = path.branches.emplace_back(conjuncts_.data(), &conjuncts_[position]);
            for (const Expression& earlier : std::span(branches).first(i))
                own.push_back(negation_of(is_true(earlier)));
            split_conjuncts(branches[i], own);
            own.insert(own.end(), &conjuncts_[position] + 1, conjuncts_.data() + conjuncts_.size());
            const Path best = PathChooser(plan_, own, {}, estimator_).best_path(use, false);
            if (!best.match) return {.cost = HUGE_VAL};
            reading += best.cost + kRunCost / 2;
        }
        return costed(std::move(path), reading);
    }

    /// Adds to the cost of reading that of the sort that would still be needed, for the rows wished for.
    Path costed(Path path, double reading) const {
        const std::size_t presorted = shared_prefix(path.order, wish_.order);
        const double rows = result_rows_.value_or(table_rows_);
        const double wanted = std::min(wish_.rows.value_or(rows), rows);
        path.is_in_order = presorted == wish_.order.size();
        if (path.is_in_order || presorted == 0) {
            path.cost = path.is_in_order ? reading * wanted / rows : reading + sort_cost(rows, wanted);
            return path;
        }
        const std::vector<ColumnId> prefix = columns_of(wish_.order);
        const double group = rows / estimator_.count_groups({prefix.data(), presorted}, rows);
        path.cost = (reading + rows * kIncrementalSortCost) * std::min((wanted + group) / rows, 1.0);
        return path;
    }

    const Plan& plan_;
    const Scan& scan_;
    const Conjuncts& conjuncts_;
    ColumnSet fixed_;
    Wish wish_;
    const Estimator& estimator_;
    double table_rows_;
    std::optional<double> result_rows_;
};

PhysicalPlan follow_path(Plan& scan, Conjuncts conjuncts, Path path, Estimator& estimator) {
    const Scan& node = *scan.as<Scan>();
    PhysicalPlan chosen{physical::HeapScan{node}, {}, scan.output, {}, std::move(path.order)};
    Conjuncts rest;
    for (std::size_t i = 0; i < conjuncts.size(); ++i) {
        if (!path.match || !contains(path.match->settled, i)) rest.push_back(std::move(conjuncts[i]));
    }
    if (path.match) {
        IndexAccess& access = path.match->access;
        estimator.narrow_scan(scan, column_of_field(scan.output, node.fields, access.index->keys[0].column),
                              access.selectivity);
        chosen.node = physical::IndexScan{node, std::move(access)};
    } else if (node.table->sealed) {
        chosen.as<physical::HeapScan>()->bounds = find_scan_bounds(node.fields, scan.output, rest);
    }
    chosen.estimate = scan.estimate;
    filter_by(scan, std::move(rest));
    return scan.as<Filter>() ? carry_over<Filter>(scan, list_of(std::move(chosen)), estimator)
                             : std::move(chosen);
}

}  // namespace

bool reads_indexed_table(const Plan& plan) {
    return any_node(
        plan, [](const Plan& node) { return node.as<Scan>() && !node.as<Scan>()->table->indexes.empty(); });
}

std::optional<TableRead> as_table_read(const Plan& plan, Conjuncts more, Wish wish) {
    const Plan* node = &plan;
    for (; node->as<Project>(); node = node->inputs.data()) {
        wish = wish_below(*node, wish);
        if (more.empty()) continue;
        const Substitutions definitions = definitions_of(*node);
        if (!fit_after_substitution(more, definitions, kLargestMoved)) return {};
        for (Expression& conjunct : more) substitute(conjunct, definitions);
    }
    const auto is_unmovable = [](const Expression& part) { return has_subquery(part) || is_volatile(part); };
    TableRead read{node->as<Filter>() ? node->inputs.data() : node, {}, std::move(wish)};
    if (!read.scan->as<Scan>() || std::ranges::any_of(more, is_unmovable)) return {};
    if (const auto* filter = node->as<Filter>()) split_conjuncts(filter->condition, read.conjuncts);
    std::ranges::move(more, std::back_inserter(read.conjuncts));
    return read;
}

AccessCost cost_of_access(const TableRead& read, IndexUse use, const Estimator& estimator) {
    const Path path = PathChooser(*read.scan, read.conjuncts, read.wish, estimator).best_path(use, true);
    return {path.cost, path.is_in_order, path.match && path.match->settled.size() == read.conjuncts.size()};
}

PhysicalPlan choose_access_path(Plan& scan, Conjuncts conjuncts, const Wish& wish, IndexUse use,
                                Estimator& estimator) {
    if (auto* filter = scan.as<Filter>()) {
        Conjuncts own;
        split_conjuncts(std::move(filter->condition), own);
        conjuncts.insert(conjuncts.begin(), std::move_iterator(own.begin()), std::move_iterator(own.end()));
        remove_top(scan);
    }
    estimator.estimate_node(scan);
    Path best = PathChooser(scan, conjuncts, wish, estimator).best_path(use, true);
    if (best.branches.empty()) return follow_path(scan, std::move(conjuncts), std::move(best), estimator);

    PhysicalPlan all{Append{}, {}, scan.output};
    for (Conjuncts& branch : best.branches) {
        Plan own = scan;
        estimator.estimate_node(own);
        Path path = PathChooser(own, branch, {}, estimator).best_path(use, false);
        all.inputs.push_back(follow_path(own, std::move(branch), std::move(path), estimator));
    }
    filter_by(scan, std::move(conjuncts));
    estimator.estimate_tree(scan);
    all.estimate = scan.estimate;
    return all;
}

}  // namespace sortie::engine
