#include "planner/binder/as_of.hpp"

#include "planner/plan/expression_parts.hpp"
#include "planner/plan/lateral.hpp"
#include "planner/plan/rewriting.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {

void join_as_of(Plan& left, Plan right, Join join, std::size_t position, Query& query) {
    using enum Meaning;
    const std::vector<ColumnId> columns = right.output;
    Conjuncts conjuncts = take_conjuncts(join.condition);
    Ordering nearest;
    for (Expression& conjunct : conjuncts) {
        std::optional<Inequality> test = as_inequality(conjunct, set_of(left.output), set_of(columns));
        if (!test &&
            contains(std::array{kLess, kLessOrEqual, kGreater, kGreaterOrEqual}, meaning_of(conjunct)) &&
            has_structure(conjunct.args[0].type))
            fail(sqlstate::kFeatureNotSupported, "an ASOF JOIN on an inequality of {} is not supported",
                 type_name(conjunct.args[0].type));
        if (!test) continue;
        nearest.push_back(
            {add_computed_column(right, std::move(test->right), query), {test->is_upper, test->is_upper}});
        test->right = reference_to(nearest.back().column, query);
        conjunct = as_condition(*test);
    }
    if (nearest.size() != 1) {
        throw Error(
            sqlstate::kSyntaxError,
            fmt::format("ASOF JOIN needs one inequality between its sides, and has {}", nearest.size()),
            position,
            nearest.empty()
                ? "Write one, as in ON a.key = b.key AND a.time >= b.time. For an alias, write AS asof."
                : "Move the others to WHERE, or write a LATERAL subquery with ORDER BY ... LIMIT 1.");
    }
    filter_by(right, std::move(conjuncts));
    put_above(right, Sort{std::move(nearest)});
    put_above(right, Limit{integer_constant(TypeId::kBigint, 1)});
    project_to(right, columns, query);
    run_for_each_row(left, std::move(right), join.kind, query);
}

}  // namespace sortie::engine
