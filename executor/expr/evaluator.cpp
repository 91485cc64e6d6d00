#include "executor/expr/evaluator.hpp"

#include "executor/expr/keep_rows.hpp"

#include "planner/plan/expression_parts.hpp"

namespace sortie::engine {
namespace {

// What the registers may take together. Only a very long list of results or arguments reaches it.
constexpr std::size_t kRegisterBytes = kMiB;
// A batch is given up when its texts pass this part of the memory limit.
constexpr std::size_t kTextFraction = 16;

void forget_constants(Step& step) {
    if (step.source == Step::Source::kKeptConstant) step.place->result.reset(0);
    step.list.reset();
    for (Step& arg : step.args) forget_constants(arg);
}

}  // namespace

Evaluator::Evaluator(std::span<const Expression> expressions, std::span<const ColumnId> input,
                     Environment& environment)
    : environment_(environment),
      program_(expressions, input, environment),
      limits_(environment.interrupt),
      passed_(environment.context) {}

void Evaluator::forget_parameters() {
    for (Step& root : program_.roots) forget_constants(root);
}

void Evaluator::start(Batch& batch) {
    batch_ = &batch;
    batch_rows_ = batch.size();
    if (!program_.makes_texts) return;
    program_.scratch.free_texts_from(0);
    program_.scratch.forget_peak();
}

std::size_t Evaluator::rows_that_fit() const {
    if (environment_.call.goes_row_by_row && program_.has_volatile_call) return 1;
    const std::size_t most =
        std::clamp<std::size_t>(kRegisterBytes / (program_.scratch.bytes_per_row() + 1), 1, most_rows_);
    if (!program_.makes_texts) return most;
    if (batch_ == nullptr) return std::min(most, kFirstBatchRows);
    return std::min(most, next_batch_rows(batch_rows_, program_.scratch.peak_text_bytes()));
}

template <class Work>
bool Evaluator::run_if_narrow(std::size_t rows, const Work& work) {
    const Context& texts = program_.scratch.texts();
    if (rows > 1) limits_.bound(texts, std::max(texts.budget().limit() / kTextFraction, 4 * kBytesPerBatch));
    try {
        work();
    } catch (const BatchTooWide&) {
        limits_.lift_bound();
        program_.scratch.free_texts_from(1);
        return false;
    }
    limits_.lift_bound();
    return true;
}

bool Evaluator::project(Batch& input, Batch& output) {
    start(input);
    output.set_size(input.size());
    const bool is_done = run_if_narrow(input.size(), [&] {
        for (std::size_t i = 0; i < output.column_count(); ++i)
            output.lend(i, evaluate(i, all_rows(input.size())));
    });
    // What was refused was never made, so the texts' size alone might ask for as many rows again.
    most_rows_ = is_done ? kBatchRows : (input.size() + 3) / 4;
    return is_done;
}

// No text outlives a condition, so rows that are too wide together can be tested a few at a time.
Selection Evaluator::filter(std::size_t which, Selection rows) {
    Step& root = program_.roots[which];
    if (!program_.makes_texts) return run_filter(root, rows, passed_);
    Selection passed;
    if (rows.data() != passed_.data() &&
        run_if_narrow(rows.size(), [&] { passed = run_filter(root, rows, passed_); }))
        return passed;

    Array<RowIndex> all(environment_.context);
    for (std::size_t most = rows.size(); !rows.empty();) {
        const Selection part = rows.first(std::min(most, rows.size()));
        Array<RowIndex> of_part(environment_.context);
        if (run_if_narrow(part.size(), [&] { passed = run_filter(root, part, of_part); })) {
            all.append(passed);
            rows = rows.subspan(part.size());
        } else {
            most = (part.size() + 3) / 4;
        }
    }
    passed_ = std::move(all);
    return passed_.span();
}

Selection Evaluator::run_filter(Step& step, Selection rows, Array<RowIndex>& out) {
    if (step.expression != nullptr && step.expression->as<And>()) {
        for (Step& arg : step.args) {
            if (!rows.empty()) rows = run_filter(arg, rows, out);
        }
        return rows;
    }
    const Vector& truth = run(step, rows);
    if (truth.may_have_nulls()) return keep_rows(rows, out, [&](RowIndex row) { return truth.is_true(row); });
    return keep_rows(rows, out,
                     [values = truth.data<std::int64_t>()](RowIndex row) { return values[row] != 0; });
}

Value evaluate_once(const Expression& expression, Environment& environment) {
    if (const auto* constant = expression.as<Constant>()) return constant->value;
    if (const auto* parameter = expression.as<Parameter>()) return environment.parameters[parameter->index];
    if (const std::optional<ColumnId> column = plain_column(expression)) {
        if (const auto found = environment.outer_values.find(*column);
            found != environment.outer_values.end())
            return found->second;
    }
    Batch one_row({}, environment.context);
    one_row.set_size(1);
    Evaluator evaluator({&expression, 1}, {}, environment);
    evaluator.start(one_row);
    return evaluator.evaluate(0, all_rows(1)).get(0);
}

std::vector<Value> evaluate_each(std::span<const Expression> expressions, Environment& environment) {
    std::vector<Value> values;
    values.reserve(expressions.size());
    for (const Expression& expression : expressions) values.push_back(evaluate_once(expression, environment));
    return values;
}

}  // namespace sortie::engine
