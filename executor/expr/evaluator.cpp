#include "executor/expr/evaluator.hpp"

#include "executor/expr/subquery.hpp"
#include "planner/plan/traversal.hpp"
#include "types/arena_copy.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// Writes those of `rows` that pass `keep` to `out`, which may be where they are now.
template <class Keep>
Selection keep_rows(Selection rows, Array<RowIndex>& out, Keep keep) {
    if (out.size() < rows.size()) out.resize(rows.size());
    RowIndex* kept = out.data();
    for (const RowIndex row : rows) {
        *kept = row;
        kept += keep(row);
    }
    return {out.data(), kept};
}

}  // namespace

struct Evaluator::Step {
    enum class Source : std::uint8_t { kComputed, kConstant, kInput, kBound };

    Step(Type type, Context& context) : result(type, context), pending(context), chosen(context) {}

    Source source = Source::kComputed;
    const Expression* expression = nullptr;
    /// Among the input's columns, or in bound_.
    std::size_t position = 0;
    Value constant;
    /// For a subquery, the columns that it reads from here, which `args` then deliver.
    std::vector<ColumnId> passed;
    std::vector<Step> args;
    Vector result;
    Array<RowIndex> pending;
    Array<RowIndex> chosen;
};

Evaluator::Evaluator(std::span<const Expression> expressions, std::span<const ColumnId> input,
                     Runtime& runtime)
    : runtime_(runtime), input_(input), arena_(&runtime.context, kArenaBlocks) {
    roots_.reserve(expressions.size());
    for (const Expression& expression : expressions) roots_.push_back(compile(expression));
}

Evaluator::~Evaluator() = default;

Evaluator::Step Evaluator::compile(const Expression& expression) {
    if (const auto* column = expression.as<ColumnRef>()) return compile_column(column->id, expression.type);
    Step step(expression.type, runtime_.context);
    step.expression = &expression;
    if (const auto* constant = expression.as<Constant>()) {
        step.source = Step::Source::kConstant;
        step.constant = constant->value;
    } else if (const auto* parameter = expression.as<Parameter>()) {
        step.source = Step::Source::kConstant;
        step.constant = runtime_.parameters[parameter->index];
    } else if (const auto* let = expression.as<Let>()) {
        step.args.push_back(compile(expression.args[0]));
        step.position = bound_.size();
        bound_.emplace_back(let->id, nullptr);
        step.args.push_back(compile(expression.args[1]));
    } else {
        makes_bytes_ |= expression.type.form() == Form::kBytes;
        if (expression.as<Subquery>()) {
            for (const ColumnId id : columns_read(expression)) {
                step.passed.push_back(id);
                step.args.push_back(compile_column(id, runtime_.query.columns[id].type));
            }
        } else {
            step.args.reserve(expression.args.size());
            for (const Expression& arg : expression.args) step.args.push_back(compile(arg));
        }
    }
    return step;
}

Evaluator::Step Evaluator::compile_column(ColumnId id, Type type) {
    Step step(type, runtime_.context);
    step.source = Step::Source::kInput;
    step.position = position_of(input_, id);
    if (step.position < input_.size()) return step;
    step.source = Step::Source::kBound;
    for (step.position = bound_.size(); step.position-- > 0;) {
        if (bound_[step.position].first == id) return step;
    }
    step.source = Step::Source::kConstant;
    step.constant = runtime_.outer_values.at(id);
    return step;
}

void Evaluator::start(Batch& batch) {
    batch_ = &batch;
    batch_rows_ = batch.size();
    if (makes_bytes_) arena_.reset();
}

std::size_t Evaluator::rows_that_fit() const {
    if (!makes_bytes_) return kBatchRows;
    return batch_ == nullptr ? kFirstBatchRows : next_batch_rows(batch_rows_, arena_.bytes());
}

const Vector& Evaluator::evaluate(std::size_t which, Selection rows) { return run(roots_[which], rows); }

Selection Evaluator::filter(std::size_t which, Selection rows) { return run_filter(roots_[which], rows); }

Selection Evaluator::run_filter(Step& step, Selection rows) {
    if (step.expression != nullptr && step.expression->as<And>()) {
        for (Step& arg : step.args) {
            if (!rows.empty()) rows = run_filter(arg, rows);
        }
        return rows;
    }
    const Vector& truth = run(step, rows);
    if (truth.may_have_nulls())
        return keep_rows(rows, step.chosen, [&](RowIndex row) { return truth.is_true(row); });
    return keep_rows(rows, step.chosen,
                     [values = truth.data<std::int64_t>()](RowIndex row) { return values[row] != 0; });
}

const Vector& Evaluator::run(Step& step, Selection rows) {
    switch (step.source) {
        case Step::Source::kInput: return batch_->column(step.position);
        case Step::Source::kBound: return *bound_[step.position].second;
        case Step::Source::kConstant:
            if (step.result.size() < batch_rows_) step.result.fill(step.constant, batch_rows_);
            return step.result;
        case Step::Source::kComputed: break;
    }
    const Expression& expression = *step.expression;
    if (expression.as<Let>()) {
        bound_[step.position].second = &run(step.args[0], rows);
        return run(step.args[1], rows);
    }
    step.result.reset(batch_rows_);
    if (rows.empty()) return step.result;

    if (const auto* call = expression.as<Call>()) {
        run_call(step, *call->function, rows);
    } else if (expression.as<And>() || expression.as<Or>()) {
        run_logic(step, expression.as<Or>() != nullptr, rows);
    } else if (expression.as<Case>()) {
        run_case(step, rows);
    } else if (expression.as<Coalesce>()) {
        run_coalesce(step, rows);
    } else if (const auto* list = expression.as<InList>()) {
        run_in_list(step, *list, rows);
    } else {
        run_subquery(step, rows);
    }
    return step.result;
}

void Evaluator::run_call(Step& step, const Function& function, Selection rows) {
    boost::container::small_vector<const Vector*, 4> args;
    for (Step& arg : step.args) args.push_back(&run(arg, rows));
    for (const Vector* arg : args) {
        if (!function.strict || !arg->may_have_nulls()) continue;
        rows = keep_rows(rows, step.pending, [&](RowIndex row) {
            if (arg->is_null(row)) step.result.set_null(row);
            return !arg->is_null(row);
        });
    }
    if (rows.empty()) return;
    function.kernel({function, {args.data(), args.size()}, rows, step.result, arena_, runtime_.environment});
}

// `decisive` is the argument value that settles a row: false for AND, true for OR.
void Evaluator::run_logic(Step& step, bool decisive, Selection rows) {
    constexpr std::int64_t kUnknown = 2;
    auto* result = step.result.data<std::int64_t>();
    for (const RowIndex row : rows) result[row] = !decisive;
    for (Step& arg : step.args) {
        const Vector& value = run(arg, rows);
        rows = keep_rows(rows, step.pending, [&](RowIndex row) {
            if (value.is_null(row)) {
                result[row] = kUnknown;
                return true;
            }
            const bool settles = (value.data<std::int64_t>()[row] != 0) == decisive;
            result[row] = settles ? decisive : result[row];
            return !settles;
        });
    }
    for (const RowIndex row : rows) {
        if (result[row] == kUnknown) step.result.set_null(row);
    }
}

void Evaluator::run_case(Step& step, Selection rows) {
    for (std::size_t arm = 0; arm + 1 < step.args.size(); arm += 2) {
        const Vector& condition = run(step.args[arm], rows);
        const Selection chosen =
            keep_rows(rows, step.chosen, [&](RowIndex row) { return condition.is_true(row); });
        rows = keep_rows(rows, step.pending, [&](RowIndex row) { return !condition.is_true(row); });
        step.result.copy(run(step.args[arm + 1], chosen), chosen);
    }
    step.result.copy(run(step.args.back(), rows), rows);
}

void Evaluator::run_coalesce(Step& step, Selection rows) {
    for (Step& arg : step.args) {
        const Vector& value = run(arg, rows);
        step.result.copy(value,
                         keep_rows(rows, step.chosen, [&](RowIndex row) { return !value.is_null(row); }));
        rows = keep_rows(rows, step.pending, [&](RowIndex row) { return value.is_null(row); });
    }
    for (const RowIndex row : rows) step.result.set_null(row);
}

void Evaluator::run_in_list(Step& step, const InList& list, Selection rows) {
    const Vector& operand = run(step.args[0], rows);
    with_form(operand.type().form(), [&]<class T>(T) {
        const auto precedes = [&](T a, T b) { return compare_as(operand.type(), a, b) < 0; };
        for (const RowIndex row : rows) {
            const bool found =
                !operand.is_null(row) &&
                std::ranges::binary_search(*list.values, operand.data<T>()[row], precedes, value_as<T>);
            step.result.data<std::int64_t>()[row] = found;
            if (!found && (list.has_null || operand.is_null(row))) step.result.set_null(row);
        }
    });
}

void Evaluator::run_subquery(Step& step, Selection rows) {
    if (step.passed.empty()) {
        const Value& value = settled_subquery(*step.expression, runtime_);
        for (const RowIndex row : rows) step.result.set(row, value);
        return;
    }
    for (const RowIndex row : rows) {
        for (std::size_t i = 0; i < step.passed.size(); ++i) {
            runtime_.outer_values[step.passed[i]] = run(step.args[i], rows).get(row);
        }
        set_copy(step.result, row, evaluate_subquery(*step.expression, runtime_), arena_);
    }
}

Value evaluate_once(const Expression& expression, Runtime& runtime) {
    if (const auto* constant = expression.as<Constant>()) return constant->value;
    if (const auto* parameter = expression.as<Parameter>()) return runtime.parameters[parameter->index];
    Batch one_row({}, runtime.context);
    one_row.set_size(1);
    Evaluator evaluator({&expression, 1}, {}, runtime);
    evaluator.start(one_row);
    return evaluator.evaluate(0, all_rows(1)).get(0);
}

std::vector<Value> evaluate_each(std::span<const Expression> expressions, Runtime& runtime) {
    std::vector<Value> values;
    values.reserve(expressions.size());
    for (const Expression& expression : expressions) values.push_back(evaluate_once(expression, runtime));
    return values;
}

}  // namespace sortie::engine
