#include "planner/optimizer/carried_tests.hpp"

#include "planner/plan/fallibility.hpp"
#include "planner/plan/same_expression.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostTests = 256;

/// The argument that is the column, if it compares one with what is the same for all rows. Equal values pass
/// such a test alike, which is not so of `x::text = '1.0'`.
std::optional<std::size_t> tested_argument(const Expression& test) {
    if (test.as<InList>()) return plain_column(test.args[0]) ? std::optional<std::size_t>(0) : std::nullopt;
    if (!test.as<Call>() || test.args.size() != 2 || can_fail(test)) return {};
    const std::size_t side = plain_column(test.args[0]) ? 0 : 1;
    const std::optional<ColumnId> column = plain_column(test.args[side]);
    if (!column || !columns_read(test.args[1 - side]).empty()) return {};
    const bool compares = meaning_of(test) == Meaning::kEqualsAny
                              ? side == 0 && !is_volatile(test)
                              : as_comparison(test, {*column}).has_value();
    return compares && meaning_of(test) != Meaning::kNotEqual ? std::optional(side) : std::nullopt;
}

void add_tests(const Expression& condition, Conjuncts& tests) {
    for (const Expression& conjunct : conjuncts_of(condition)) {
        if (tests.size() < kMostTests && tested_argument(conjunct)) tests.push_back(conjunct);
    }
}

}  // namespace

void find_known_tests(const Plan& plan, Conjuncts& tests) {
    if (plan.inputs.empty() || is_union(plan)) return;
    const auto* join = plan.as<Join>();
    const JoinKind kind = join ? join->kind : JoinKind::kLeft;
    if (plan.as<Filter>()) add_tests(plan.as<Filter>()->condition, tests);
    if (kind == JoinKind::kInner && join->condition) add_tests(*join->condition, tests);
    // A column that keeps its id keeps its values, unless an outer join pads it.
    if (kind != JoinKind::kRight && kind != JoinKind::kFull) find_known_tests(plan.inputs[0], tests);
    if (kind == JoinKind::kRight || kind == JoinKind::kInner) find_known_tests(plan.inputs[1], tests);
}

Conjuncts carry_tests(std::span<const Expression> known, std::span<const Expression> joining,
                      const ColumnSet& targets) {
    std::multimap<ColumnId, const Expression*> equals;
    for (const Expression& conjunct : joining) {
        const Meaning meaning = meaning_of(conjunct);
        if (meaning != Meaning::kEqual && meaning != Meaning::kNotDistinct) continue;
        const std::optional<ColumnId> first = plain_column(conjunct.args[0]),
                                      second = plain_column(conjunct.args[1]);
        if (first && second) equals.insert({{*first, &conjunct.args[1]}, {*second, conjunct.args.data()}});
    }

    Conjuncts carried;
    for (const Expression& test : equals.empty() ? std::span<const Expression>() : known) {
        const std::optional<std::size_t> side = tested_argument(test);
        if (!side) continue;
        std::vector<ColumnId> reached{*plain_column(test.args[*side])};
        for (std::size_t i = 0; i < reached.size() && carried.size() < kMostTests; ++i) {
            for (auto [next, end] = equals.equal_range(reached[i]); next != end; ++next) {
                const ColumnId column = *plain_column(*next->second);
                if (contains(reached, column)) continue;
                reached.push_back(column);
                Expression copy = test;
                copy.args[*side] = *next->second;
                const auto is_same = [&](const Expression& other) { return same_expression(copy, other); };
                if (targets.contains(column) && std::ranges::none_of(known, is_same) &&
                    std::ranges::none_of(carried, is_same))
                    carried.push_back(std::move(copy));
            }
        }
    }
    return carried;
}

}  // namespace sortie::engine
