#include "planner/estimate/estimator.hpp"

#include <algorithm>
#include <boost/container/flat_map.hpp>

#include "planner/estimate/block_sizing.hpp"
#include "planner/plan/aggregate_order.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {
namespace {

constexpr double kUnknownLength = 32;
constexpr double kUnknownSourceRows = 1000;
constexpr double kUnknownValuesPerCall = 10;
constexpr double kUnknownIterations = 10;
constexpr double kUnknownLimitShare = 0.1;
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
    facts_.resize(query_.columns.size());
    for (const ColumnId id : plan.output)
        facts_[id].rows_left = std::min(facts_[id].rows_left, plan.estimate.rows);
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
    if (plan.as<RecursiveUnion>()) {
        const double rows = append_rows(plan) + plan.inputs[1].estimate.rows * (kUnknownIterations - 1);
        for (const ColumnId id : plan.output) facts_[id].distinct = 0;
        return rows;
    }
    if (const auto* scan = plan.as<WorkTableScan>()) return work_table_rows(plan, *scan);
    if (const auto* scan = plan.as<SharedScan>()) return shared_rows(plan, *scan);

    const double rows = plan.inputs[0].estimate.rows;
    if (const auto* filter = plan.as<Filter>()) return filter_rows(plan, *filter);
    if (const auto* unique = plan.as<Unique>()) return count_groups(unique->keys, rows);
    if (const auto* limit = plan.as<Limit>()) {
        return std::min(rows - counted_rows(limit->offset, 0, rows), counted_rows(limit->count, rows, rows));
    }
    if (plan.as<ProjectSet>() || plan.as<Lateral>()) {
        for (const ColumnId id : std::span(plan.output).last(count_added_columns(plan)))
            describe(id, {}, kUnknownLength);
        return plan.as<ProjectSet>() ? rows * kUnknownValuesPerCall : rows;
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
            if (index.is_unique_for_all_rows() && index.keys.size() == 1 &&
                index.keys[0].column == scan.fields[i])
                facts.distinct = rows;
        }
        facts.field = scan.fields[i];
        describe(plan.output[i], facts, facts.statistics ? facts.statistics->average_length : kUnknownLength);
    }
    if (scan.with_row_id) describe(plan.output.back(), {rows}, 0);
    originate(plan, rows);
    return rows;
}

double Estimator::filter_rows(const Plan& plan, const Filter& filter) {
    const ColumnSet columns = set_of(plan.output);
    boost::container::flat_map<ColumnId, Conjuncts> tests;
    for (const Expression& part : conjuncts_of(filter.condition)) {
        const std::optional<Comparison> comparison = as_comparison(part, columns);
        const std::optional<ColumnId> column = comparison          ? comparison->column
                                               : part.as<InList>() ? plain_column(part.args[0])
                                                                   : std::nullopt;
        if (column && *column < facts_.size()) tests[*column].push_back(part);
    }
    const double share = selectivity(filter.condition);
    for (const auto& [column, own] : tests) {
        ColumnFacts& facts = facts_[column];
        facts.passing = std::min(facts.passing, selectivity(own));
        if (meaning_of(own[0]) == Meaning::kEqual && facts.distinct > 0) facts.passing = 1 / facts.distinct;
        facts.null_share = 0;
    }
    return plan.inputs[0].estimate.rows * share;
}

double Estimator::source_rows(const Plan& plan, const SourceScan& scan) {
    const double rows = scan.source->estimate_rows(known_values(scan.args)).value_or(kUnknownSourceRows);
    const std::vector<RowSource::Column> columns = scan.source->columns();
    for (std::size_t i = 0; i < scan.fields.size(); ++i) {
        describe(plan.output[i], {columns.size() == 1 ? rows : 0},
                 columns[scan.fields[i]].average_length.value_or(kUnknownLength));
    }
    originate(plan, rows);
    return rows;
}

double Estimator::shared_rows(const Plan& plan, const SharedScan& scan) {
    for (std::size_t i = 0; i < plan.output.size(); ++i)
        describe(plan.output[i], facts_of(scan.columns[i]), query_.columns[scan.columns[i]].length);
    return query_.shared[scan.index].estimate.rows;
}

double Estimator::work_table_rows(const Plan& plan, const WorkTableScan& scan) {
    const double first = facts_of(scan.models[0]).rows_left;
    const double rows = (first < HUGE_VAL ? first : 1) * kUnknownIterations;
    for (std::size_t i = 0; i < plan.output.size(); ++i)
        describe(plan.output[i], {rows}, query_.columns[scan.models[i]].length);
    originate(plan, rows);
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
    originate(plan, rows);
    return rows;
}

double Estimator::aggregate_rows(Plan& plan, const Aggregate& aggregate) {
    const double rows = plan.inputs[0].estimate.rows;
    plan.estimate.groups = count_groups(aggregate.groups, rows);
    for (std::size_t column = aggregate.groups.size(); const AggregateCall& call : aggregate.calls) {
        auto length = static_cast<double>(call.separator.size());
        for (const ColumnId arg : call.args) length += query_.columns[arg].length;
        if (call.kind == AggregateKind::kArrayAgg) length = row_width(query_.columns, call.args);
        // The least or greatest is one of the values.
        const bool picks = call.kind == AggregateKind::kMin || call.kind == AggregateKind::kMax;
        describe(plan.output[column++], {picks ? facts_of(call.args[0]).distinct : 0},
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
            // Arms with many values usually draw on the same ones, and those with one each have their own.
            const ColumnFacts own = facts_of(input.output[i]);
            facts.distinct = own.distinct == 1 ? facts.distinct + 1 : std::max(facts.distinct, own.distinct);
            facts.null_share += own.null_share * input.estimate.rows / rows;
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

void Estimator::originate(const Plan& plan, double rows) {
    ++origins_;
    for (const ColumnId id : plan.output) {
        facts_[id].origin = origins_;
        facts_[id].origin_rows = std::max(rows, 1.0);
    }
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
    if (const Trial* trial = try_out(expression)) {
        // If the results repeat this much, nearly all have been seen.
        constexpr std::size_t kRepeats = 4;
        std::vector<Value> results;
        results.reserve(trial->results.size());
        for (const auto& result : trial->results) results.push_back(result.first);
        const std::size_t seen = in_constants(expression, results).as<InList>()->values->size();
        if (seen * kRepeats <= results.size()) distinct = std::max(static_cast<double>(seen), 1.0);
    }
    return {distinct};
}

double Estimator::length_of(const Expression& expression) const {
    if (expression.type.form() != Form::kBytes) return 0;
    if (const auto* column = expression.as<ColumnRef>()) return query_.columns[column->id].length;
    if (const auto* constant = expression.as<Constant>()) {
        return is_null(constant->value) ? 0
                                        : static_cast<double>(std::get<std::string>(constant->value).size());
    }
    const std::string_view name = builtin_name(expression);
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

}  // namespace sortie::engine
