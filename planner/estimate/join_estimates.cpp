// The Estimator's guesses at how many partners a row finds, and at how many groups there are.

#include <algorithm>

#include "planner/estimate/estimator.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {
namespace {

constexpr double kUnknownValues = 200;
constexpr double kLeastUnmatched = 0.1;  // nobody looks for what is missing unless some is

/// How many combinations of values the columns have. Those of one origin have no more than it has rows.
double count_combinations(std::vector<ColumnFacts> columns, double ColumnFacts::*most_rows,
                          bool counts_null) {
    std::ranges::sort(columns, [](const ColumnFacts& a, const ColumnFacts& b) {
        return a.origin != b.origin ? a.origin < b.origin : a.distinct > b.distinct;
    });
    double all = 1;
    for (auto first = columns.begin(), next = first; first != columns.end(); first = next) {
        double own = 1;
        do {
            if (std::any_of(first, next, [&](const ColumnFacts& other) { return determines(other, *next); }))
                continue;
            own *= next->distinct > 0 ? next->passing_values() + (counts_null && next->null_share > 0)
                                      : kUnknownValues;
        } while (++next != columns.end() && first->origin != 0 && next->origin == first->origin);
        all *= std::min(own, (*first).*most_rows);
    }
    return std::max(all, 1.0);
}

/// The share of pairs that agree on a value that is common on both sides.
double common_pairs(const ColumnFacts& a, const ColumnFacts& b) {
    if (!a.statistics || !b.statistics || a.passing < 1 || b.passing < 1) return 0;
    const auto &first = a.statistics->common, &second = b.statistics->common;
    if (first.empty() || second.empty() || first[0].value.index() != second[0].value.index()) return 0;
    const auto* number = std::get_if<std::int64_t>(&first[0].value);
    const auto* text = std::get_if<std::string>(&first[0].value);
    const bool is_same = number ? *number == std::get<std::int64_t>(second[0].value)
                                : text && *text == std::get<std::string>(second[0].value);
    return is_same ? first[0].share * second[0].share : 0;
}

}  // namespace

bool determines(const ColumnFacts& first, const ColumnFacts& second) {
    if (first.origin != second.origin || !first.statistics || !second.statistics) return false;
    return first.field < kMostDeterminants && (second.statistics->determinants >> first.field & 1) != 0;
}

double Estimator::key_selectivity(std::span<const KeyFacts> keys) {
    std::vector<ColumnFacts> left;
    std::vector<ColumnFacts> right;
    double present = 1;
    for (const auto& [a, b] : keys) {
        // Where one side is unknown, it is taken to be like the other.
        left.push_back(a.distinct > 0 ? a : b);
        right.push_back(b.distinct > 0 ? b : a);
        present = std::min(present, (1 - a.null_share) * (1 - b.null_share));
    }
    const double values = std::max(count_combinations(std::move(left), &ColumnFacts::origin_rows, false),
                                   count_combinations(std::move(right), &ColumnFacts::origin_rows, false));
    return std::max(present / values, keys.size() == 1 ? common_pairs(keys[0].first, keys[0].second) : 0);
}

Matches Estimator::matches_of(const Join& join, const ColumnSet& left, const Plan& right) const {
    std::vector<KeyFacts> keys;
    std::vector<ColumnFacts> right_keys;
    const auto add = [&](const JoinKey& key) {
        right_keys.push_back(keys.emplace_back(facts_of(key.left), facts_of(key.right)).second);
    };
    std::ranges::for_each(join.keys, add);
    Conjuncts others;
    if (join.condition) {
        const ColumnSet right_columns = set_of(right.output);
        for (const Expression& conjunct : conjuncts_of(*join.condition)) {
            const std::optional<JoinKey> key = as_join_key(conjunct, left, right_columns);
            key ? add(*key) : others.push_back(conjunct);
        }
    }
    const double rows = right.estimate.rows / scale_;
    const double agreeing = key_selectivity(keys);
    const double passing = selectivity(others);
    const double values = std::min(count_combinations(std::move(right_keys), &ColumnFacts::rows_left, false),
                                   std::max(rows, 1.0));
    const double chance = std::min(values * agreeing, 1.0) * std::min(rows / values * passing, 1.0);
    return {rows * agreeing, join.nearest.empty() ? rows * agreeing * passing : chance, chance};
}

double Matches::joined(JoinKind kind, double left, double right) const {
    switch (kind) {
        case JoinKind::kInner: return left * rows;
        case JoinKind::kLeft: return left * (rows + 1 - chance);
        case JoinKind::kRight: return std::max(left * rows, right);
        case JoinKind::kFull: return std::max(left * (rows + 1 - chance), right);
        case JoinKind::kSemi: return left * chance;
        case JoinKind::kAnti: return left * std::max(1 - chance, kLeastUnmatched);
        default: return left;
    }
}

double Estimator::join_rows(const Plan& plan, const Join& join) {
    const Matches matches = matches_of(join, set_of(plan.inputs[0].output), plan.inputs[1]);
    if (join.kind == JoinKind::kLeft || join.kind == JoinKind::kFull)
        pad(plan.inputs[1].output, 1 - matches.chance);
    if (join.kind == JoinKind::kRight || join.kind == JoinKind::kFull) pad(plan.inputs[0].output, 0);
    return matches.joined(join.kind, plan.inputs[0].estimate.rows, plan.inputs[1].estimate.rows);
}

void Estimator::pad(std::span<const ColumnId> columns, double share) {
    facts_.resize(query_.columns.size());
    for (const ColumnId id : columns)
        facts_[id].null_share = std::max({facts_[id].null_share, share, kLeastUnmatched});
}

std::vector<ColumnFacts> Estimator::facts_of(std::span<const ColumnId> columns) const {
    std::vector<ColumnFacts> facts;
    facts.reserve(columns.size());
    for (const ColumnId id : columns) facts.push_back(facts_of(id));
    return facts;
}

double Estimator::count_groups(std::span<const ColumnId> columns, double rows) const {
    return std::min(count_combinations(facts_of(columns), &ColumnFacts::rows_left, true),
                    std::max(rows, 1.0));
}

double Estimator::count_all_groups(std::span<const ColumnId> columns, double rows) const {
    return std::min(count_combinations(facts_of(columns), &ColumnFacts::origin_rows, true),
                    std::max(rows, 1.0));
}

}  // namespace sortie::engine
