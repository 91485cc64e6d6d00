#include "planner/plan/expression_parts.hpp"

#include <algorithm>

namespace sortie::engine {
namespace {

/// False as soon as there is no room left.
bool take_room(std::span<const Expression> expressions, const Substitutions& substitutions,
               std::size_t& room) {
    for (const Expression& expression : expressions) {
        const auto* column = expression.as<ColumnRef>();
        const auto found = column ? substitutions.find(column->id) : substitutions.end();
        if (room-- == 0) return false;
        if (found == substitutions.end() ? !take_room(expression.args, substitutions, room)
                                         : !take_room(found->second.args, {}, room))
            return false;
    }
    return true;
}

bool is_lower_than(const Expression& expression, std::size_t height) {
    return height > 0 && std::ranges::all_of(expression.args, [&](const Expression& arg) {
               return is_lower_than(arg, height - 1);
           });
}

}  // namespace

Expression reference_to(ColumnId id, const Query& query) { return {query.columns[id].type, ColumnRef{id}}; }

Expression integer_constant(Type type, std::int64_t value) { return {type, Constant{value}}; }

Expression predicate_call(Meaning meaning, std::vector<Expression> args) {
    return {TypeId::kBoolean, Call{&predicate_function(meaning)}, std::move(args)};
}

Expression in_constants(Expression operand, std::vector<Value> values) {
    const auto order = [&](const Value& a, const Value& b) { return compare_values(operand.type, a, b); };
    const bool has_null = std::erase_if(values, [](const Value& value) { return is_null(value); }) > 0;
    std::ranges::sort(values, [&](const Value& a, const Value& b) { return order(a, b) < 0; });
    values.erase(
        std::ranges::unique(values, [&](const Value& a, const Value& b) { return order(a, b) == 0; }).begin(),
        values.end());
    return {TypeId::kBoolean, InList{std::make_shared<const std::vector<Value>>(std::move(values)), has_null},
            list_of(std::move(operand))};
}

Expression only_if(std::vector<Expression> conditions, Expression value) {
    if (conditions.empty()) return value;
    const Type type = value.type;
    Expression all = conditions.size() == 1 ? std::move(conditions[0])
                                            : Expression{TypeId::kBoolean, And{}, std::move(conditions)};
    return {type, Case{}, list_of(std::move(all), std::move(value), Expression{type, Constant{}})};
}

Expression is_true(Expression condition) {
    return {TypeId::kBoolean, Coalesce{},
            list_of(std::move(condition), integer_constant(TypeId::kBoolean, 0))};
}

std::optional<std::int64_t> integer_value(const Expression& expression) {
    const auto* constant = expression.as<Constant>();
    const auto* value = constant ? std::get_if<std::int64_t>(&constant->value) : nullptr;
    return value ? std::optional(*value) : std::nullopt;
}

bool is_null_constant(const Expression& expression) {
    return expression.as<Constant>() && is_null(expression.as<Constant>()->value);
}

bool has_equal_values_that_differ(Type type) {
    const Form form = Type(type.id).form();
    return form == Form::kFloat || form == Form::kInterval || type.id == TypeId::kJsonb ||
           (form == Form::kNumeric && type.precision < 0);
}

std::string_view builtin_name(const Expression& expression) {
    const auto* call = expression.as<Call>();
    return call && !call->function->state ? call->function->name : "";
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

bool has_varying_subquery(const Expression& expression) {
    return any_part(expression, [](const Expression& part) {
        return part.as<Subquery>() && !columns_read(part).empty();
    });
}

bool is_null_with(const Expression& expression, const ColumnSet& columns) {
    if (const auto* column = expression.as<ColumnRef>()) return columns.contains(column->id);
    const auto* call = expression.as<Call>();
    return (expression.as<InList>() || (call && call->function->strict)) &&
           std::ranges::any_of(expression.args,
                               [&](const Expression& arg) { return is_null_with(arg, columns); });
}

std::vector<Value> known_values(std::span<const Expression> expressions) {
    std::vector<Value> values;
    for (const Expression& expression : expressions) {
        values.push_back(expression.as<Constant>() ? expression.as<Constant>()->value : Value());
    }
    return values;
}

void substitute(Expression& expression, const Substitutions& substitutions) {
    for (Expression& arg : expression.args) substitute(arg, substitutions);
    const auto* column = expression.as<ColumnRef>();
    if (const auto found = column ? substitutions.find(column->id) : substitutions.end();
        found != substitutions.end()) {
        expression = found->second;
    }
}

bool fit_after_substitution(std::span<const Expression> expressions, const Substitutions& substitutions,
                            std::size_t most_parts) {
    return take_room(expressions, substitutions, most_parts);
}

std::size_t count_parts(const Substitutions& substitutions) {
    std::size_t count = 0;
    for (const auto& entry : substitutions) count += count_parts(entry.second);
    return count;
}

bool is_shallow(const Expression& expression) {
    constexpr std::size_t kShallowHeight = 40;
    return is_lower_than(expression, kShallowHeight);
}

Substitutions definitions_of(const Plan& project) {
    Substitutions definitions;
    for (std::size_t i = 0; i < project.output.size(); ++i) {
        definitions.emplace(project.output[i], project.as<Project>()->expressions[i]);
    }
    return definitions;
}

bool reads_zone(const Expression& expression) {
    const auto is_instant = [](const Expression& value) { return value.type.id == TypeId::kTimestamptz; };
    const auto* call = expression.as<Call>();
    return call && call->function->may_read_zone &&
           (is_instant(expression) || std::ranges::any_of(expression.args, is_instant));
}

}  // namespace sortie::engine
