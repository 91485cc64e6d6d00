#include "planner/estimate/estimator.hpp"

#include <algorithm>

#include "planner/estimate/block_sizing.hpp"
#include "planner/plan/aggregate_order.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {
namespace {

constexpr double kUnknownLength = 32;
constexpr double kUnknownSourceRows = 1000;
constexpr double kUnknownLimitShare = 0.1;
constexpr double kMostRows = 1e18;  // keeps a long cross join's product finite
constexpr std::size_t kValuesSampled = 100;

/// The value of a LIMIT or OFFSET, or a guess at it.
double counted_rows(const std::optional<Expression>& count, double if_absent, double input_rows) {
    if (!count || is_null_constant(*count)) return if_absent;
    const std::optional<std::int64_t> rows = integer_value(*count);
    return rows ? static_cast<double>(*rows) : input_rows * kUnknownLimitShare;
}

}  // namespace

void Estimator::estimate_tree(Plan& plan) {
    for (Plan& input : plan.inputs) estimate_tree(input);
    estimate_node(plan);
}

void Estimator::estimate_node(Plan& plan) {
    interrupt_.check();  // every search among plans comes through here
    plan.estimate.rows = std::clamp(estimate_rows(plan), 1.0, kMostRows);
    plan.estimate.width = row_width(query_.columns, plan.output);
}

void Estimator::narrow_scan(Plan& scan, std::optional<ColumnId> key, double selectivity) {
    if (key) facts_[*key].passing = selectivity;
    scan.estimate.rows = std::max(scan.estimate.rows * selectivity, 1.0);
}

double Estimator::estimate_rows(Plan& plan) {
    if (const auto* scan = plan.as<Scan>()) return scan_rows(plan, *scan) * scale_;
    if (const auto* source = plan.as<SourceScan>()) return source_rows(plan, *source) * scale_;
    if (const auto* values = plan.as<Values>()) return values_rows(plan, *values) * scale_;
    if (const auto* join = plan.as<Join>()) return join_rows(plan, *join);
    if (const auto* aggregate = plan.as<Aggregate>()) return aggregate_rows(plan, *aggregate);
    if (plan.as<Append>()) return append_rows(plan);
    if (const auto* scan = plan.as<SharedScan>()) {
        const Plan& shared = query_.shared[scan->index];
        for (std::size_t i = 0; i < plan.output.size(); ++i)
            describe_as(plan.output[i], shared.output[scan->fields[i]]);
        return shared.estimate.rows;
    }

    const double rows = plan.inputs[0].estimate.rows;
    if (const auto* filter = plan.as<Filter>()) return filter_rows(plan, *filter);
    if (const auto* unique = plan.as<Unique>()) return count_groups(unique->keys, rows);
    if (const auto* limit = plan.as<Limit>()) {
        return std::min(rows - counted_rows(limit->offset, 0, rows), counted_rows(limit->count, rows, rows));
    }
    if (const auto* project = plan.as<Project>()) {
        for (std::size_t i = 0; i < plan.output.size(); ++i) {
            describe(plan.output[i], facts_of(project->expressions[i]), length_of(project->expressions[i]));
        }
    } else if (const auto* window = plan.as<Window>()) {
        for (std::size_t column = plan.output.size() - window->calls.size();
             const WindowCall& call : window->calls) {
            describe(plan.output[column++], {},
                     call.call.args.empty() ? 0 : query_.columns[call.call.args[0]].length);
        }
    }
    return rows;
}

double Estimator::scan_rows(const Plan& plan, const Scan& scan) {
    const Table& table = *scan.table;
    const auto rows = static_cast<double>(table.rows);
    for (std::size_t i = 0; i < scan.fields.size(); ++i) {
        ColumnFacts facts;
        if (table.statistics) {
            const ColumnStatistics& column = table.statistics->columns[scan.fields[i]];
            const double sampled_rows = std::max(static_cast<double>(table.statistics->rows), 1.0);
            // A column with many different values is taken to gain more as the table grows.
            const double growth = column.distinct > sampled_rows / 10 ? rows / sampled_rows : 1;
            facts = {column.distinct * growth, column.null_share, &column};
        }
        for (const Index& index : table.indexes) {
            if (index.unique && index.keys.size() == 1 && index.keys[0].column == scan.fields[i])
                facts.distinct = rows;
        }
        describe(plan.output[i], facts, facts.statistics ? facts.statistics->average_length : kUnknownLength);
    }
    return rows;
}

double Estimator::filter_rows(const Plan& plan, const Filter& filter) {
    const ColumnSet columns = set_of(plan.output);
    for (const Expression& part :
         filter.condition.as<And>() ? std::span(filter.condition.args) : std::span(&filter.condition, 1)) {
        const std::optional<Comparison> comparison = as_comparison(part, columns);
        if (!comparison || comparison->column >= facts_.size()) continue;
        double& passing = facts_[comparison->column].passing;
        passing = std::min(passing, selectivity(part));
    }
    return plan.inputs[0].estimate.rows * selectivity(filter.condition);
}

double Estimator::source_rows(const Plan& plan, const SourceScan& scan) {
    const double rows = scan.source->estimate_rows(known_values(scan.args)).value_or(kUnknownSourceRows);
    const std::vector<RowSource::Column> columns = scan.source->columns();
    for (std::size_t i = 0; i < scan.fields.size(); ++i) {
        describe(plan.output[i], {columns.size() == 1 ? rows : 0},
                 columns[scan.fields[i]].average_length.value_or(kUnknownLength));
    }
    return rows;
}

double Estimator::values_rows(const Plan& plan, const Values& values) {
    const auto rows = static_cast<double>(values.rows->size());
    const auto sample = std::span(*values.rows).first(std::min(values.rows->size(), kValuesSampled));
    for (std::size_t i = 0; i < plan.output.size(); ++i) {
        double length = 0;
        for (const std::vector<Expression>& row : sample)
            length += length_of(row[i]) / static_cast<double>(sample.size());
        describe(plan.output[i], {rows}, length);
    }
    return rows;
}

double Estimator::join_rows(const Plan& plan, const Join& join) const {
    const double left = plan.inputs[0].estimate.rows;
    const double right = plan.inputs[1].estimate.rows;
    double matches_each = right * (join.condition ? selectivity(*join.condition) : 1);
    for (const JoinKey& key : join.keys) matches_each *= equality_selectivity(key.left, key.right);
    // Both sides carry the scale, and a wrong estimate should be wrong by it only once.
    matches_each /= scale_;
    switch (join.kind) {
        case JoinKind::kInner: return left * matches_each;
        case JoinKind::kLeft: return left * std::max(matches_each, 1.0);
        case JoinKind::kRight: return std::max(left * matches_each, right);
        case JoinKind::kFull: return std::max({left * matches_each, left, right});
        case JoinKind::kSemi: return left * std::min(matches_each, 1.0);
        case JoinKind::kAnti: return left * std::max(1 - matches_each, 0.5);
        default: return left;
    }
}

double Estimator::aggregate_rows(Plan& plan, const Aggregate& aggregate) {
    const double rows = plan.inputs[0].estimate.rows;
    plan.estimate.groups = count_groups(aggregate.groups, rows);
    for (std::size_t column = aggregate.groups.size(); const AggregateCall& call : aggregate.calls) {
        auto length = static_cast<double>(call.separator.size());
        for (const ColumnId arg : call.args) length += query_.columns[arg].length;
        if (call.kind == AggregateKind::kArrayAgg) length = row_width(query_.columns, call.args);
        describe(plan.output[column++], {},
                 concatenates(call) ? length * rows / plan.estimate.groups : length);
    }
    return plan.estimate.groups;
}

double Estimator::append_rows(const Plan& plan) {
    double rows = 0;
    for (const Plan& input : plan.inputs) rows += input.estimate.rows;
    for (std::size_t i = 0; i < plan.output.size(); ++i) {
        ColumnFacts facts;
        double length = 0;
        for (const Plan& input : plan.inputs) {
            facts.distinct += facts_of(input.output[i]).distinct;
            length += query_.columns[input.output[i]].length * input.estimate.rows / rows;
        }
        describe(plan.output[i], facts, length);
    }
    return rows;
}

void Estimator::describe(ColumnId id, ColumnFacts facts, double length) {
    facts_.resize(query_.columns.size());
    facts_[id] = facts;
    query_.columns[id].length = query_.columns[id].type.form() == Form::kBytes ? length : 0;
}

void Estimator::describe_as(ColumnId id, ColumnId other) {
    describe(id, facts_of(other), query_.columns[other].length);
}

ColumnFacts Estimator::facts_of(const Expression& expression) const {
    if (const std::optional<ColumnId> column = plain_column(expression)) return facts_of(*column);
    if (expression.as<Constant>()) return {1};
    // A function has at most as many results as its arguments have combinations.
    double distinct = expression.args.empty() || is_volatile(expression) ? 0 : 1;
    for (const Expression& arg : expression.args)
        distinct = std::min(distinct * facts_of(arg).distinct, kMostRows);
    if (expression.type.is(TypeId::kBoolean)) distinct = 2;
    const auto* call = expression.as<Call>();
    const auto modulus =
        call && call->function->name == "%" ? integer_value(expression.args[1]) : std::nullopt;
    if (modulus)
        distinct = std::min(distinct > 0 ? distinct : kMostRows, std::abs(static_cast<double>(*modulus)));
    return {distinct};
}

double Estimator::length_of(const Expression& expression) const {
    if (expression.type.form() != Form::kBytes) return 0;
    if (const auto* column = expression.as<ColumnRef>()) return query_.columns[column->id].length;
    if (const auto* constant = expression.as<Constant>()) {
        return is_null(constant->value) ? 0
                                        : static_cast<double>(std::get<std::string>(constant->value).size());
    }
    const std::string_view name = expression.as<Call>() ? expression.as<Call>()->function->name : "";
    double total = 0;
    double longest = 0;
    for (const Expression& arg : expression.args) {
        const double length = length_of(arg);
        total += length;
        longest = std::max(longest, length);
    }
    if (name == "md5" || longest == 0) return kUnknownLength;
    if (const std::optional<std::int64_t> count = integer_value(expression.args.back()); count >= 0) {
        if (name == "repeat") return longest * static_cast<double>(*count);
        if (expression.args.size() == 3) return std::min(longest, static_cast<double>(*count));  // substr
    }
    return name == "||" ? total : longest;
}

double Estimator::count_groups(std::span<const ColumnId> columns, double rows) const {
    constexpr double kUnknownGroups = 200;
    double groups = 1;
    for (const ColumnId id : columns) {
        const ColumnFacts facts = facts_of(id);
        groups = std::min(
            rows, groups * (facts.distinct > 0
                                ? std::max(facts.distinct * facts.passing + (facts.null_share > 0), 1.0)
                                : kUnknownGroups));
    }
    return std::max(groups, 1.0);
}

}  // namespace sortie::engine
