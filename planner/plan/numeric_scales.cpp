#include "planner/plan/numeric_scales.hpp"

#include "planner/plan/expression_parts.hpp"
#include "types/ascii.hpp"

namespace sortie::engine {
namespace {

using enum NumericScale::Kind;

constexpr int kMicrosecondDigits = 6;

NumericScale widest(NumericScale a, NumericScale b) {
    return {std::max(a.kind, b.kind), std::max(a.digits, b.digits)};
}

NumericScale bounded(std::int64_t digits) {
    return {digits > kNumericDigits ? kRounded : kBounded,
            static_cast<int>(std::clamp<std::int64_t>(digits, 0, kNumericDigits))};
}

/// Nothing for a numeric without a scale.
std::optional<NumericScale> scale_of_type(Type type) {
    if (type.id == TypeId::kNumeric)
        return type.precision > 0 ? std::optional(bounded(type.scale)) : std::nullopt;
    if (is_integer(element_of(type))) return bounded(0);
    return NumericScale{is_number(element_of(type)) ? kRounded : kUnknown};
}

class ScaleFinder {
public:
    explicit ScaleFinder(const Query& query) : query_(query) {}

    NumericScale of_column(ColumnId id) const {
        const auto found = scales_.find(id);
        return scale_of_type(query_.columns[id].type)
            .value_or(found != scales_.end() ? found->second : NumericScale());
    }

    void visit(const Plan& plan) {
        for (const Plan& input : plan.inputs) visit(input);
        for (std::size_t i = 0; i < plan.output.size(); ++i) {
            if (scale_of_type(query_.columns[plan.output[i]].type) || scales_.contains(plan.output[i]))
                continue;
            const NumericScale scale = of_output(plan, i);
            scales_[plan.output[i]] = scale;
        }
    }

private:
    /// For a column that the node makes.
    NumericScale of_output(const Plan& plan, std::size_t i) {
        if (const auto* project = plan.as<Project>()) return of(project->expressions[i]);
        if (const auto* aggregate = plan.as<Aggregate>())
            return of(aggregate->calls[i - aggregate->groups.size()]);
        if (const auto* window = plan.as<Window>())
            return of(window->calls[i - plan.inputs[0].output.size()].call);
        if (const auto* lateral = plan.as<Lateral>())
            return of_subquery(lateral->rows, i - plan.inputs[0].output.size());
        if (const auto* scan = plan.as<SharedScan>()) return of_column(scan->columns[i]);
        NumericScale all = bounded(0);
        if (const auto* values = plan.as<Values>()) {
            for (const std::vector<Expression>& row : *values->rows) all = widest(all, of(row[i]));
            return all;
        }
        for (const Plan& input : plan.as<Append>() ? std::span(plan.inputs) : std::span<const Plan>())
            all = widest(all, of_column(input.output[i]));
        return plan.as<Append>() ? all : NumericScale();
    }

    /// Those that are not named here give their arguments' values, or sums of them.
    NumericScale of(const AggregateCall& call) const {
        if (call.host != nullptr) return {};
        if (call.kind == AggregateKind::kAvg || properties_of(call.kind).takes_integers_as_numeric)
            return {kRounded};
        NumericScale all = bounded(0);
        const bool has_key = call.kind == AggregateKind::kArgMin || call.kind == AggregateKind::kArgMax;
        for (const ColumnId arg : std::span(call.args).first(has_key ? 1 : call.args.size()))
            all = widest(all, of_column(arg));
        return all;
    }

    NumericScale of_subquery(const Expression& subquery, std::size_t column) {
        const Plan& plan = *subquery.as<Subquery>()->plan;
        if (column == 0 || !scales_.contains(plan.output[column])) visit(plan);
        return of_column(plan.output[column]);
    }

    NumericScale of(const Expression& expression) {
        if (is_null_constant(expression)) return bounded(0);
        if (const std::optional<NumericScale> declared = scale_of_type(expression.type)) return *declared;
        if (const auto* column = expression.as<ColumnRef>()) return of_column(column->id);
        if (const auto* constant = expression.as<Constant>()) {
            const auto* number = std::get_if<Numeric>(&constant->value);
            return number != nullptr ? bounded(number->scale) : NumericScale();
        }
        if (expression.as<Subquery>()) return of_subquery(expression, 0);
        if (const auto* let = expression.as<Let>()) {
            const NumericScale shared = of(expression.args[0]);
            scales_[let->id] = shared;
            return of(expression.args[1]);
        }
        if (expression.as<Call>()) return of_call(expression);
        return expression.as<Parameter>() ? NumericScale() : of_numeric_arguments(expression);
    }

    NumericScale of_numeric_arguments(const Expression& expression) {
        NumericScale all = bounded(0);
        for (const Expression& arg : expression.args) {
            if (arg.type.id == TypeId::kNumeric) all = widest(all, of(arg));
        }
        return all;
    }

    NumericScale of_call(const Expression& call) {
        const std::string_view name = builtin_name(call);
        if (meaning_of(call) == Meaning::kCast || meaning_of(call) == Meaning::kRelabel)
            return of(call.args[0]);
        if (name.empty()) return {};
        if (is_among(name, "+ - % @ mod abs greatest least trim_scale gcd lcm ARRAY"))
            return of_numeric_arguments(call);
        if (is_among(name, "/ ^ pow power sqrt exp ln log log10")) return {kRounded};
        if (name == "*") {
            const NumericScale left = of(call.args[0]);
            const NumericScale right = of(call.args[1]);
            return widest(widest(left, right), bounded(left.digits + right.digits));
        }
        if (is_among(name, "round trunc") && call.args.size() == 2) {
            const std::optional<std::int64_t> digits = integer_value(call.args[1]);
            return digits ? bounded(*digits) : NumericScale();
        }
        if (is_among(name, "round trunc ceil ceiling floor sign div factorial")) return bounded(0);
        return name == "extract" ? of_field(call.args[0]) : NumericScale();
    }

    static NumericScale of_field(const Expression& field) {
        const auto* constant = field.as<Constant>();
        const auto* name = constant ? std::get_if<std::string>(&constant->value) : nullptr;
        if (name == nullptr || to_lower(*name).starts_with('j'))
            return {kRounded};  // a Julian day is a quotient
        const bool is_whole =
            is_among(to_lower(*name), "year quarter month week day dow doy hour minute isoyear isodow");
        return bounded(is_whole ? 0 : kMicrosecondDigits);
    }

    const Query& query_;
    std::map<ColumnId, NumericScale> scales_;
};

}  // namespace

std::vector<NumericScale> result_scales(const Query& query) {
    const auto is_numeric = [&](ColumnId id) { return query.columns[id].type.id == TypeId::kNumeric; };
    if (std::ranges::none_of(query.root.output, is_numeric)) return {};
    ScaleFinder finder(query);
    for (const Plan& shared : query.shared) finder.visit(shared);
    finder.visit(query.root);
    std::vector<NumericScale> scales;
    scales.reserve(query.root.output.size());
    for (const ColumnId id : query.root.output) scales.push_back(finder.of_column(id));
    return scales;
}

}  // namespace sortie::engine
