#include "planner/optimizer/outer_joins.hpp"

namespace sortie::engine {
namespace {

/// Whether it cannot be true where all these columns are NULL.
bool rejects_nulls(const Expression& condition, const ColumnSet& columns) {
    const auto rejects = [&](const Expression& part) { return rejects_nulls(part, columns); };
    if (condition.as<And>()) return std::ranges::any_of(condition.args, rejects);
    if (condition.as<Or>()) return std::ranges::all_of(condition.args, rejects);
    const Meaning meaning = meaning_of(condition);
    const bool tests_first = meaning == Meaning::kIsNotNull || meaning == Meaning::kEqualsAny;
    return is_null_with(tests_first ? condition.args[0] : condition, columns);
}

}  // namespace

void narrow_outer_joins(Plan& plan, std::span<const Expression> conjuncts) {
    if (conjuncts.empty()) return;
    // A column that passes a Project keeps its id. A volatile function must be called for as many rows as
    // ever.
    if ((plan.as<Project>() || plan.as<Filter>()) && !is_volatile(plan))
        return narrow_outer_joins(plan.inputs[0], conjuncts);
    if (!plan.as<Join>()) return;

    JoinKind& kind = plan.as<Join>()->kind;
    const auto may_be_padded = [&](const Plan& side) {
        const ColumnSet columns = set_of(side.output);
        return std::ranges::none_of(conjuncts,
                                    [&](const Expression& own) { return rejects_nulls(own, columns); });
    };
    if (kind != JoinKind::kInner && !keeps_left_rows_only(kind)) {
        const bool keeps_left = kind != JoinKind::kRight && may_be_padded(plan.inputs[1]);
        const bool keeps_right = kind != JoinKind::kLeft && may_be_padded(plan.inputs[0]);
        kind = keeps_left ? (keeps_right ? JoinKind::kFull : JoinKind::kLeft)
                          : (keeps_right ? JoinKind::kRight : JoinKind::kInner);
    }
    if (kind != JoinKind::kRight && kind != JoinKind::kFull) narrow_outer_joins(plan.inputs[0], conjuncts);
    // A right row that the conjuncts reject may be the nearest, and hide one that they would not.
    if (!plan.as<Join>()->nearest.empty()) return;
    if (kind == JoinKind::kRight || kind == JoinKind::kInner) narrow_outer_joins(plan.inputs[1], conjuncts);
}

}  // namespace sortie::engine
