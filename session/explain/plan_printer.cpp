#include "session/explain/plan_printer.hpp"

#include <fmt/core.h>

#include "planner/plan/rewriting.hpp"
#include "types/ascii.hpp"
#include "types/text_form.hpp"

namespace sortie::engine {
namespace {

// A column defined by columns defined by columns could otherwise take exponential space.
constexpr std::size_t kLongestDefinition = 200;
constexpr std::size_t kListItemsShown = 10;

std::string literal(const Value& value, Type type) {
    if (type.is(TypeId::kBoolean) && !is_null(value))
        return std::get<std::int64_t>(value) != 0 ? "true" : "false";
    const std::string text = to_text(value, type);
    return is_null(value) || is_number(type) ? text : in_quotes(text, '\'');
}

}  // namespace

void PlanPrinter::learn_columns(const PhysicalPlan& plan) {
    const auto learn = [&](std::size_t position, std::string text) {
        computed_.try_emplace(plan.output[position],
                              text.size() > kLongestDefinition ? "(...)" : std::move(text));
    };
    if (const auto* project = plan.as<Project>()) {
        for (std::size_t i = 0; i < plan.output.size(); ++i) learn(i, expression(project->expressions[i]));
    } else if (const auto* aggregate = plan.as<Aggregate>()) {
        for (std::size_t at = aggregate->groups.size(); const AggregateCall& own : aggregate->calls) {
            learn(at++, call(name_of(own), own));
        }
    } else if (const auto* window = plan.as<Window>()) {
        for (std::size_t at = plan.inputs[0].output.size(); const WindowCall& own : window->calls) {
            learn(at++, call(own.kind == WindowKind::kAggregate ? name_of(own.call)
                                                                : window_function_name(own.kind),
                             own.call));
        }
    }
}

std::string PlanPrinter::column(ColumnId id) const {
    if (!columns_[id].name.empty()) return columns_[id].name;
    const auto found = computed_.find(id);
    return found == computed_.end() ? fmt::format("column{}", id) : found->second;
}

std::string PlanPrinter::key(const SortKey& key) const {
    return column(key.column).append(key.direction.suffix());
}

std::string PlanPrinter::call(std::string_view name, const AggregateCall& call) const {
    std::string text = call.distinct ? "DISTINCT " : "";
    for (const ColumnId& arg : call.args) text += (&arg == call.args.data() ? "" : ", ") + column(arg);
    if (name == "string_agg" && call.args.size() == 1) text += ", " + literal(call.separator, TypeId::kText);
    if (name == "count" && call.args.empty()) text = "*";
    for (const SortKey& own : call.order)
        text += (&own == call.order.data() ? " ORDER BY " : ", ") + key(own);
    return fmt::format("{}({})", name, text);
}

std::string PlanPrinter::list(std::span<const Expression> expressions, std::string_view separator) const {
    std::string text;
    for (const Expression& item : expressions) {
        if (&item != expressions.data()) text += separator;
        text += expression(item);
    }
    return text;
}

std::string PlanPrinter::expression(const Expression& shown) const {
    const std::vector<Expression>& args = shown.args;
    if (const auto* constant = shown.as<Constant>()) return literal(constant->value, shown.type);
    if (const std::optional<ColumnId> id = plain_column(shown)) return column(*id);
    if (const auto* parameter = shown.as<Parameter>()) return fmt::format("${}", parameter->index + 1);
    if (const auto* let = shown.as<Let>())
        return fmt::format("({} WHERE {} := {})", expression(args[1]), column(let->id), expression(args[0]));
    if (shown.as<And>() || shown.as<Or>()) return "(" + list(args, shown.as<And>() ? " AND " : " OR ") + ")";
    // What follows an attempt only says what stands in for its error.
    if (shown.as<Coalesce>() && meaning_of(args[0]) == Meaning::kAttempt && args[1].as<Case>())
        return expression(args[0].args[0]);
    if (shown.as<Coalesce>()) return "COALESCE(" + list(args, ", ") + ")";
    if (shown.as<Subquery>())
        return args.empty() ? "(SubPlan)" : "(ANY " + expression(args[0]) + " OF SubPlan)";
    if (shown.as<Case>()) {
        std::string text = "CASE";
        for (std::size_t i = 0; i + 1 < args.size(); i += 2) text += " WHEN " + list({&args[i], 2}, " THEN ");
        return text + " ELSE " + expression(args.back()) + " END";
    }
    if (const auto* in = shown.as<InList>()) {
        std::string items;
        for (std::size_t i = 0; i < in->values->size() && i <= kListItemsShown; ++i) {
            items +=
                (i > 0 ? ", " : "") + (i < kListItemsShown ? literal((*in->values)[i], args[0].type) : "...");
        }
        return fmt::format("({} IN ({}))", expression(args[0]), items);
    }
    const std::string_view name = shown.as<Call>()->function->name;
    switch (meaning_of(shown)) {
        case Meaning::kCast:
        case Meaning::kRelabel: return fmt::format("({})::{}", expression(args[0]), type_name(shown.type));
        case Meaning::kNot: return "(NOT " + expression(args[0]) + ")";
        case Meaning::kIsNull: return "(" + expression(args[0]) + " IS NULL)";
        case Meaning::kIsNotNull: return "(" + expression(args[0]) + " IS NOT NULL)";
        case Meaning::kNotDistinct: return "(" + list(args, " IS NOT DISTINCT FROM ") + ")";
        default: break;
    }
    if (args.size() != 2 || name.empty() || is_letter(name[0]) || name[0] == '_')
        return fmt::format("{}({})", name, list(args, ", "));
    return "(" + list(args, fmt::format(" {} ", name)) + ")";
}

}  // namespace sortie::engine
