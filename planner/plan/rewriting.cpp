#include "planner/plan/rewriting.hpp"

#include <algorithm>

namespace sortie::engine {
namespace {

Meaning mirrored(Meaning meaning) {
    switch (meaning) {
        case Meaning::kLess: return Meaning::kGreater;
        case Meaning::kLessOrEqual: return Meaning::kGreaterOrEqual;
        case Meaning::kGreater: return Meaning::kLess;
        case Meaning::kGreaterOrEqual: return Meaning::kLessOrEqual;
        default: return meaning;
    }
}

}  // namespace

Expression reference_to(ColumnId id, const Query& query) { return {query.columns[id].type, ColumnRef{id}}; }

Expression integer_constant(Type type, std::int64_t value) { return {type, Constant{value}}; }

Expression predicate_call(Meaning meaning, Conjuncts args) {
    return {TypeId::kBoolean, Call{&predicate_function(meaning)}, std::move(args)};
}

Meaning meaning_of(const Expression& expression) {
    const auto* call = expression.as<Call>();
    return call ? call->function->meaning : Meaning::kOpaque;
}

std::optional<ColumnId> plain_column(const Expression& expression) {
    if (meaning_of(expression) == Meaning::kRelabel) return plain_column(expression.args[0]);
    const auto* column = expression.as<ColumnRef>();
    return column ? std::optional(column->id) : std::nullopt;
}

bool can_fail(const Expression& expression) {
    return any_part(expression, [](const Expression& part) {
        return part.as<Subquery>() || (part.as<Call>() && (meaning_of(part) == Meaning::kOpaque ||
                                                           meaning_of(part) == Meaning::kCast));
    });
}

std::vector<Value> known_values(std::span<const Expression> expressions) {
    std::vector<Value> values;
    for (const Expression& expression : expressions) {
        values.push_back(expression.as<Constant>() ? expression.as<Constant>()->value : Value());
    }
    return values;
}

void split_conjuncts(Expression condition, Conjuncts& parts) {
    const auto* constant = condition.as<Constant>();
    if (condition.as<And>()) {
        for (Expression& part : condition.args) split_conjuncts(std::move(part), parts);
    } else if (constant == nullptr || is_null(constant->value) ||
               std::get<std::int64_t>(constant->value) == 0) {
        parts.push_back(std::move(condition));
    }
}

Conjuncts take_conjuncts(std::optional<Expression>& condition) {
    Conjuncts parts;
    if (condition) split_conjuncts(*std::exchange(condition, std::nullopt), parts);
    return parts;
}

std::optional<Expression> join_conjuncts(Conjuncts parts) {
    if (parts.empty()) return {};
    if (parts.size() == 1) return std::move(parts[0]);
    return Expression{TypeId::kBoolean, And{}, std::move(parts)};
}

void substitute(Expression& expression, const Substitutions& substitutions) {
    for (Expression& arg : expression.args) substitute(arg, substitutions);
    const auto* column = expression.as<ColumnRef>();
    if (const auto found = column ? substitutions.find(column->id) : substitutions.end();
        found != substitutions.end()) {
        expression = found->second;
    }
}

Substitutions definitions_of(const Plan& project) {
    Substitutions definitions;
    for (std::size_t i = 0; i < project.output.size(); ++i) {
        definitions.emplace(project.output[i], project.as<Project>()->expressions[i]);
    }
    return definitions;
}

std::optional<Comparison> as_comparison(const Expression& expression, const ColumnSet& columns) {
    const Meaning meaning = meaning_of(expression);
    if (meaning < Meaning::kEqual || meaning > Meaning::kNotDistinct) return {};
    for (const std::size_t side : {0U, 1U}) {
        const std::optional<ColumnId> column = plain_column(expression.args[side]);
        const Expression& value = expression.args[1 - side];
        if (!column || !columns.contains(*column) || overlaps(columns_read(value), columns) ||
            is_volatile(value))
            continue;
        return Comparison{*column, side == 0 ? meaning : mirrored(meaning), &value};
    }
    return {};
}

std::optional<JoinKey> as_join_key(const Expression& expression, const ColumnSet& left,
                                   const ColumnSet& right) {
    const Meaning meaning = meaning_of(expression);
    if ((meaning != Meaning::kEqual && meaning != Meaning::kNotDistinct) || is_volatile(expression))
        return {};
    const auto reads_only = [](const Expression& side, const ColumnSet& own, const ColumnSet& other) {
        const ColumnSet read = columns_read(side);
        return overlaps(read, own) && !overlaps(read, other);
    };
    for (const std::size_t side : {0U, 1U}) {
        if (reads_only(expression.args[side], left, right) &&
            reads_only(expression.args[1 - side], right, left)) {
            return JoinKey{expression.args[side], expression.args[1 - side],
                           meaning == Meaning::kNotDistinct};
        }
    }
    return {};
}

void filter_by(Plan& plan, Conjuncts conjuncts) {
    if (auto condition = join_conjuncts(std::move(conjuncts))) put_above(plan, Filter{std::move(*condition)});
}

void project_to(Plan& plan, const std::vector<ColumnId>& columns, const Query& query) {
    if (plan.output == columns) return;
    Project project;
    for (const ColumnId id : columns) project.expressions.push_back(reference_to(id, query));
    put_above(plan, std::move(project));
    plan.output = columns;
}

ColumnId add_computed_column(Plan& plan, Expression expression, Query& query) {
    const std::optional<ColumnId> existing = plain_column(expression);
    if (existing && position_of(plan.output, *existing) < plan.output.size()) return *existing;
    std::vector<ColumnId> columns = plan.output;
    columns.push_back(query.add_column("", expression.type));
    project_to(plan, columns, query);
    plan.as<Project>()->expressions.back() = std::move(expression);
    return columns.back();
}

void join_with(Plan& plan, Plan right, Join join) {
    const bool has_right_columns = !keeps_left_rows_only(join.kind);
    put_above(plan, std::move(join));
    if (has_right_columns) plan.output.insert(plan.output.end(), right.output.begin(), right.output.end());
    plan.inputs.push_back(std::move(right));
}

void remove_top(Plan& plan) {
    Plan input = std::move(plan.inputs[0]);
    plan = std::move(input);
}

}  // namespace sortie::engine
