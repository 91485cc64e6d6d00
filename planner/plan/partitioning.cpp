// Follows the partitions' keys up the plan. A node that looks at several rows together, such as an aggregate,
// a window or a join, is sound only if it keeps rows with different keys apart anyway.

#include "planner/plan/partitioning.hpp"

#include "planner/plan/conditions.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/traversal.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// For each key, the columns that hold it.
using KeyColumns = std::vector<ColumnSet>;
/// How a node's rows lie. Nothing means that every partition has them all.
using Spread = std::optional<KeyColumns>;
using Equalities = std::vector<std::pair<ColumnId, ColumnId>>;

void add_equalities(const Expression& condition, Equalities& equalities) {
    if (condition.as<And>()) {
        for (const Expression& conjunct : condition.args) add_equalities(conjunct, equalities);
    } else if (meaning_of(condition) == Meaning::kEqual || meaning_of(condition) == Meaning::kNotDistinct) {
        const std::optional<ColumnId> left = plain_column(condition.args[0]);
        const std::optional<ColumnId> right = plain_column(condition.args[1]);
        if (left && right) equalities.insert(equalities.end(), {{*left, *right}, {*right, *left}});
    }
}

bool equates(const Equalities& equalities, const ColumnSet& left, const ColumnSet& right) {
    return std::ranges::any_of(equalities, [&](const auto& pair) {
        return left.contains(pair.first) && right.contains(pair.second);
    });
}

class PartitionChecker {
public:
    PartitionChecker(const Query& query, const Partitioning& partitioning)
        : query_(query), partitioning_(partitioning), outer_(partitioning.fields.size()) {}

    void check() {
        const Plan* top = &query_.root;
        while (top->as<Project>()) top = &top->inputs[0];
        if (!spread_of(query_.root))
            refuse("it does not read the partitioned rows, so each partition would repeat it");
        if (top->as<Sort>())
            refuse("ORDER BY would order only each partition", "Sort the result afterwards.");
    }

private:
    [[noreturn]] static void refuse(std::string_view cause, std::string hint = {}) {
        throw Error(sqlstate::kInvalidColumnReference,
                    fmt::format("the query's answer would depend on the partitioning: {}", cause), {},
                    std::move(hint));
    }

    /// `has_key` takes the key's position.
    void require_keys(std::string_view clause, const std::function<bool(std::size_t)>& has_key) const {
        for (std::size_t key = 0; key < partitioning_.fields.size(); ++key) {
            if (has_key(key)) continue;
            refuse(fmt::format("{} lacks the key \"{}\"", clause,
                               partitioning_.source->columns()[partitioning_.fields[key]].name));
        }
        if (partitioning_.fields.empty()) refuse(fmt::format("{} needs keys to partition by", clause));
    }

    void require_keys_among(std::string_view clause, const KeyColumns& keys,
                            std::span<const ColumnId> columns) const {
        require_keys(clause, [&](std::size_t key) { return overlaps(keys[key], set_of(columns)); });
    }

    /// Rows that fail the equalities will be dropped above.
    Spread spread_of(const Plan& plan, Equalities above = {}) {
        if (const auto* scan = plan.as<SourceScan>(); scan && scan->source.get() == partitioning_.source) {
            KeyColumns keys;
            for (const std::size_t field : partitioning_.fields)
                keys.push_back({*column_of_field(plan.output, scan->fields, field)});
            return keys;
        }
        if (const auto* scan = plan.as<SharedScan>())
            return renamed(shared_spread(scan->index), scan->columns, plan.output);
        if (is_union(plan)) return spread_of_union(plan);

        if (!plan.as<Filter>() && !plan.as<Join>()) above.clear();
        if (const auto* filter = plan.as<Filter>()) add_equalities(filter->condition, above);
        Spread spread = plan.as<Join>()       ? spread_of_join(plan, above)
                        : plan.inputs.empty() ? Spread()
                                              : spread_of(plan.inputs[0], above);
        check_subqueries(plan, spread);
        return spread ? through(plan, *std::move(spread), above) : Spread();
    }

    Spread through(const Plan& plan, KeyColumns keys, const Equalities& equalities) const {
        if (plan.as<Limit>())
            refuse(
                "a LIMIT, an OFFSET or an ASOF join without the keys would choose among one partition's "
                "rows");
        if (const auto* aggregate = plan.as<Aggregate>())
            require_keys_among(aggregate->calls.empty() ? "a DISTINCT, GROUP BY or set operation"
                                                        : "the GROUP BY of an aggregate",
                               keys, aggregate->groups);
        if (const auto* window = plan.as<Window>())
            require_keys_among("a window's PARTITION BY", keys, window->partition);
        if (const auto* unique = plan.as<Unique>()) require_keys_among("DISTINCT ON", keys, unique->keys);

        // A subquery that keeps to its outer row's keys finds all its rows in that row's partition.
        if (plan.as<Filter>() && matches_outer_keys(keys, equalities)) return {};

        for (ColumnSet& columns : keys) {
            ColumnSet kept;
            for (std::size_t i = 0; i < plan.output.size(); ++i) {
                const auto from =
                    plan.as<Project>() ? plain_column(plan.as<Project>()->expressions[i]) : plan.output[i];
                if (from && columns.contains(*from)) kept.insert(plan.output[i]);
            }
            columns = kept;
        }
        return keys;
    }

    Spread spread_of_join(const Plan& plan, Equalities equalities) {
        const Join& join = *plan.as<Join>();
        if (join.kind != JoinKind::kInner || !join.nearest.empty()) equalities.clear();
        const Equalities below = equalities;
        if (join.condition) add_equalities(*join.condition, equalities);
        Spread left = spread_of(plan.inputs[0], below);
        Spread right = spread_of(plan.inputs[1], below);
        const bool keeps_left =
            (join.kind != JoinKind::kInner && join.kind != JoinKind::kRight) || !join.nearest.empty();
        const bool keeps_right = join.kind == JoinKind::kRight || join.kind == JoinKind::kFull;
        if (!left || !right) {
            if ((right && keeps_left) || (left && keeps_right))
                refuse("a join would look for a row's match in only one partition");
            return left ? left : right;
        }
        require_keys("a join's condition",
                     [&](std::size_t key) { return equates(equalities, (*left)[key], (*right)[key]); });
        // A side that may be all NULLs no longer says where its row lies.
        for (std::size_t key = 0; key < left->size(); ++key) {
            if (keeps_right) (*left)[key].clear();
            if (!keeps_left) (*left)[key].merge((*right)[key]);
        }
        return left;
    }

    Spread spread_of_union(const Plan& plan) {
        Spread all = renamed(spread_of(plan.inputs[0]), plan.inputs[0].output, plan.output);
        for (const Plan& input : std::span(plan.inputs).subspan(1)) {
            const Spread own = renamed(spread_of(input), input.output, plan.output);
            if (plan.as<RecursiveUnion>() && (all || own))
                refuse("a recursive query reads the partitioned rows");
            if (own.has_value() != all.has_value())
                refuse(
                    "a set operation, or a grouping set without the keys, has rows that each partition would "
                    "repeat");
            if (!own || !all) continue;
            for (std::size_t key = 0; key < own->size(); ++key)
                (*all)[key] = intersection_of((*own)[key], (*all)[key]);
        }
        return all;
    }

    void check_subqueries(const Plan& plan, const Spread& spread) {
        const KeyColumns enclosing = outer_;
        for (std::size_t key = 0; spread && key < spread->size(); ++key) outer_[key].merge((*spread)[key]);
        for_each_subquery(plan, [&](const Plan& subquery) {
            if (const Spread own = spread_of(subquery); own && !is_searched_for_keys(subquery, *own, plan))
                refuse("a subquery would see only one partition",
                       "Have its WHERE equate each key with the outer row's.");
        });
        outer_ = enclosing;
    }

    /// As in `WHERE key IN (SELECT key ...)`. Anywhere else, a NULL in another partition could change the
    /// answer.
    bool is_searched_for_keys(const Plan& subquery, const KeyColumns& keys, const Plan& reader) const {
        Equalities equalities;
        const std::function<void(const Expression&)> look_in = [&](const Expression& condition) {
            if (condition.as<And>()) std::ranges::for_each(condition.args, look_in);
            const auto* test = condition.as<Subquery>();
            if (test && test->kind == Subquery::Kind::kAny && test->plan.get() == &subquery)
                add_equalities(condition.args[0], equalities);
        };
        if (const auto* filter = reader.as<Filter>()) look_in(filter->condition);
        return matches_outer_keys(keys, equalities);
    }

    bool matches_outer_keys(const KeyColumns& keys, const Equalities& equalities) const {
        for (std::size_t key = 0; key < keys.size(); ++key) {
            if (!equates(equalities, keys[key], outer_[key])) return false;
        }
        return !keys.empty();
    }

    Spread shared_spread(std::size_t index) {
        if (!shared_.contains(index)) shared_.emplace(index, spread_of(query_.shared[index]));
        return shared_[index];
    }

    static Spread renamed(Spread spread, std::span<const ColumnId> from, std::span<const ColumnId> to) {
        for (ColumnSet& columns : spread ? std::span(*spread) : std::span<ColumnSet>()) {
            ColumnSet names;
            for (std::size_t i = 0; i < from.size(); ++i) {
                if (columns.contains(from[i])) names.insert(to[i]);
            }
            columns = names;
        }
        return spread;
    }

    const Query& query_;
    const Partitioning& partitioning_;
    /// Those of the enclosing queries' rows.
    KeyColumns outer_;
    std::map<std::size_t, Spread> shared_;
};

}  // namespace

void require_partitionable(const Query& query, const Partitioning& partitioning) {
    PartitionChecker(query, partitioning).check();
}

}  // namespace sortie::engine
