#include "planner/physical/common_parts.hpp"

#include "planner/plan/expression_parts.hpp"
#include "planner/plan/fallibility.hpp"
#include "planner/plan/same_expression.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostPartsCompared = 256;  // each is compared with every other

/// The calls that are made for every row, each before its arguments. A CASE may keep any other from failing.
void list_calls(Expression& expression, std::vector<Expression*>& calls) {
    if (!expression.as<Call>() || catches_errors(expression) || calls.size() == kMostPartsCompared) return;
    if (!plain_column(expression)) calls.push_back(&expression);
    for (Expression& arg : expression.args) list_calls(arg, calls);
}

/// The largest part that occurs twice, if there is one that can be shared.
std::optional<Expression> find_common_part(Project& project) {
    std::vector<Expression*> calls;
    for (Expression& expression : project.expressions) list_calls(expression, calls);
    for (auto call = calls.begin(); call != calls.end(); ++call) {
        const auto is_same = [&](const Expression* other) { return same_expression(**call, *other); };
        if (std::any_of(call + 1, calls.end(), is_same) && !is_volatile(**call) && !has_subquery(**call))
            return **call;
    }
    return {};
}

}  // namespace

void share_common_parts(PhysicalPlan& plan, Query& query) {
    constexpr std::size_t kMostPartsShared = 16;  // bounds the time, which each multiplies
    for (PhysicalPlan& input : plan.inputs) share_common_parts(input, query);
    auto* project = plan.as<Project>();
    if (project == nullptr) return;

    Project below;
    std::vector<ColumnId> shared;
    while (shared.size() < kMostPartsShared) {
        std::optional<Expression> part = find_common_part(*project);
        // One that reads a shared column would need yet another Project.
        if (!part || overlaps(columns_read(*part), set_of(shared))) break;
        const Expression column = reference_to(shared.emplace_back(query.add_column("", part->type)), query);
        for (Expression& expression : project->expressions) replace_part(expression, *part, column);
        below.expressions.push_back(std::move(*part));
    }
    if (shared.empty()) return;

    PhysicalPlan& input = plan.inputs[0];
    const ColumnSet read = columns_read(project->expressions);
    for (const ColumnId id : input.output) {
        if (read.contains(id)) below.expressions.push_back(reference_to(shared.emplace_back(id), query));
    }
    put_above(input, std::move(below));
    input.output = std::move(shared);
}

}  // namespace sortie::engine
