// How each kind of step runs.

#include "executor/expr/evaluator.hpp"
#include "executor/expr/in_list.hpp"
#include "executor/expr/keep_rows.hpp"
#include "executor/expr/subquery.hpp"
#include "executor/expr/text_length.hpp"
#include "executor/hash/alike_rows.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/fallibility.hpp"
#include "types/arena_copy.hpp"
#include "types/array_value.hpp"
#include "types/functions/held_errors.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kRowsWorthAList = 16;  // for fewer, walking an array is quicker than sorting it

/// Sets each of `rows` to what `get` gives for the vector's form.
template <class Get>
void spread(Vector& out, Selection rows, bool is_null, Get get) {
    if (is_null) {
        for (const RowIndex row : rows) out.set_null(row);
        return;
    }
    with_form(out.type().form(), [&]<class T>(T form) {
        const T value = get(form);
        if constexpr (std::is_same_v<T, Numeric>) {
            if (value.is_narrow()) {
                std::int64_t* coefficients = out.make_narrow(value.scale);
                for (const RowIndex row : rows)
                    coefficients[row] = static_cast<std::int64_t>(value.coefficient);
                return;
            }
        }
        for (T* values = out.data<T>(); const RowIndex row : rows) values[row] = value;
    });
}

void spread_constant(const Step& step, Selection rows, std::size_t batch_rows) {
    step.place->result.reset(batch_rows);
    spread(step.place->result, rows, is_null(*step.constant),
           [&]<class T>(T) { return value_as<T>(*step.constant); });
}

std::size_t text_bytes(std::span<const Vector* const> values, RowIndex row) {
    std::size_t bytes = 0;
    for (const Vector* value : values) bytes += text_length(*value, row);
    return bytes;
}

/// Whether a call is worth making once for each value of its arguments that are not constant: of a coded
/// text, or of a date that it takes apart.
bool find_alike_calls(const Step& step, std::span<const Vector* const> args, Selection rows,
                      AlikeRows& alike) {
    boost::container::small_vector<const Vector*, 4> varying;
    for (std::size_t i = 0; i < args.size(); ++i) {
        const Step::Source source = step.args[i].source;
        if (source == Step::Source::kConstant || source == Step::Source::kKeptConstant) continue;
        const bool is_costly_date =
            args[i]->type().is(TypeId::kDate) && step.expression->type.form() != Form::kInt;
        if (args[i]->code_count() == 0 && !is_costly_date) return false;
        varying.push_back(args[i]);
    }
    return !step.is_volatile && !varying.empty() && alike.find({varying.data(), varying.size()}, rows);
}

}  // namespace

const Vector& Evaluator::run(Step& step, Selection rows) {
    const Vector* result = nullptr;
    switch (step.source) {
        case Step::Source::kInput: return batch_->column(step.position);
        case Step::Source::kBound: return *program_.bound[step.position];
        case Step::Source::kKeptConstant:
            if (step.place->result.size() < batch_rows_)
                spread_constant(step, all_rows(batch_rows_), batch_rows_);
            return step.place->result;
        case Step::Source::kConstant: spread_constant(step, rows, batch_rows_); return step.place->result;
        case Step::Source::kLet:
            program_.bound[step.position] = &run(step.args[0], rows);
            result = &run(step.args[1], rows);
            break;
        case Step::Source::kComputed: compute(step, rows); result = &step.place->result;
    }
    if (step.frees_texts) program_.scratch.free_texts(*step.arena);
    return *result;
}

void Evaluator::compute(Step& step, Selection rows) {
    const Expression& expression = *step.expression;
    const auto* call = expression.as<Call>();
    limits_.spend(rows.size());
    if (step.has_fixed_array && rows.size() >= kRowsWorthAList) list_array(step, rows);
    if (step.list && !rows.empty()) return run_in_list(step, *step.list, rows);
    if (call != nullptr && !catches_errors(expression) && !rows.empty())
        return run_call(step, *call->function, rows);
    step.place->result.reset(batch_rows_);
    if (rows.empty()) return;

    if (call != nullptr) {
        run_attempt(step, *call->function, rows);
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
}

void Evaluator::run_call(Step& step, const Function& function, Selection rows) {
    boost::container::small_vector<const Vector*, 4> args;
    for (Step& arg : step.args) args.push_back(&run(arg, rows));
    Vector& result = step.place->result;
    result.reset(batch_rows_);  // not sooner: the arguments may have worked in it
    for (const Vector* arg : args) {
        if (!function.strict || !arg->may_have_nulls()) continue;
        rows = keep_rows(rows, step.place->pending, [&](RowIndex row) {
            if (arg->is_null(row)) result.set_null(row);
            return !arg->is_null(row);
        });
    }
    if (rows.empty()) return;
    if (step.is_volatile) limits_.lift_bound();
    if (result.type().form() == Form::kBytes) limits_.make_room(0);  // many small texts add up too
    run_kernel(step, function, {args.data(), args.size()}, rows);
}

// Not inlined, so that nested calls do not each have its arrays on the stack.
[[gnu::noinline]] void Evaluator::run_kernel(Step& step, const Function& function,
                                             std::span<const Vector* const> values, Selection all) {
    AlikeRows alike;
    const bool repeats = find_alike_calls(step, values, all, alike);
    Selection rows = repeats ? alike.firsts() : all;
    Vector& result = step.place->result;
    // One large text may stand in every row, as a constant or after a join. A cancel must not wait for them
    // all.
    constexpr std::size_t kBytesPerCall = kMiB;
    const std::size_t row_bytes =
        function.paces_itself ? 0
                              : std::max(text_bytes(values, rows.front()), text_bytes(values, rows.back()));
    while (!rows.empty()) {
        const Selection part = rows.first(std::min(rows.size(), kBytesPerCall / (row_bytes + 1) + 1));
        function.kernel(
            {function, values, part, result, *step.arena, environment_.call, limits_, &step.memo});
        limits_.spend(part.size() * row_bytes);
        rows = rows.subspan(part.size());
    }
    if (repeats) result.repeat(alike.first_of(), all);
}

/// If the rows fail together, each is tried alone.
void Evaluator::run_attempt(Step& step, const Function& function, Selection rows) {
    Vector& result = step.place->result;
    try {
        const Vector* const value = &run(step.args[0], rows);
        return function.kernel(
            {function, {&value, 1}, rows, result, *step.arena, environment_.call, limits_});
    } catch (const Error& error) {
        if (!can_be_held(error)) throw;
        if (rows.size() == 1 && function.meaning == Meaning::kErrorOf)
            result.data<std::string_view>()[rows[0]] = copy_to(*step.arena, held_form(error));
        if (rows.size() == 1 && function.meaning == Meaning::kAttempt) result.set_null(rows[0]);
    }
    environment_.interrupt.check();
    for (std::size_t i = 0; rows.size() > 1 && i < rows.size(); ++i)
        run_attempt(step, function, rows.subspan(i, 1));
}

// `decisive` is the argument value that settles a row: false for AND, true for OR.
void Evaluator::run_logic(Step& step, bool decisive, Selection rows) {
    constexpr std::int64_t kUnknown = 2;
    auto* result = step.place->result.data<std::int64_t>();
    for (const RowIndex row : rows) result[row] = !decisive;
    for (Step& arg : step.args) {
        if (rows.empty()) return;
        const Vector& value = run(arg, rows);
        rows = keep_rows(rows, step.place->pending, [&](RowIndex row) {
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
        if (result[row] == kUnknown) step.place->result.set_null(row);
    }
}

void Evaluator::run_case(Step& step, Selection rows) {
    for (std::size_t arm = 0; arm + 1 < step.args.size() && !rows.empty(); arm += 2) {
        const Vector& condition = run(step.args[arm], rows);
        const Selection chosen =
            keep_rows(rows, step.place->chosen, [&](RowIndex row) { return condition.is_true(row); });
        if (chosen.empty()) continue;
        rows = keep_rows(rows, step.place->pending, [&](RowIndex row) { return !condition.is_true(row); });
        step.place->result.copy(run(step.args[arm + 1], chosen), chosen);
    }
    step.place->result.copy(run(step.args.back(), rows), rows);
}

void Evaluator::run_coalesce(Step& step, Selection rows) {
    for (Step& arg : step.args) {
        if (rows.empty()) return;
        const Vector& value = run(arg, rows);
        step.place->result.copy(
            value, keep_rows(rows, step.place->chosen, [&](RowIndex row) { return !value.is_null(row); }));
        rows = keep_rows(rows, step.place->pending, [&](RowIndex row) { return value.is_null(row); });
    }
    for (const RowIndex row : rows) step.place->result.set_null(row);
}

void Evaluator::list_array(Step& step, Selection rows) {
    step.has_fixed_array = false;
    const Vector& arrays = run(step.args[1], rows.first(1));
    const std::string_view array = arrays.is_null(rows[0]) ? "" : arrays.data<std::string_view>()[rows[0]];
    if (array.empty()) return;
    const TypeId type = arrays.type().id;
    program_.memory.grow(count_elements(type, array) * sizeof(Value) + array.size());
    const Expression test = in_constants({type, Constant{}}, elements_of(type, array));
    step.list = std::make_unique<InList>(*test.as<InList>());
}

void Evaluator::run_in_list(Step& step, const InList& list, Selection rows) {
    const Vector& operand = run(step.args[0], rows);
    Vector& result = step.place->result;
    result.reset(batch_rows_);  // not sooner: the operand may have worked in it
    auto* found = result.data<std::int64_t>();
    find_in_list(operand, list, rows, found);
    if (!list.has_null && !operand.may_have_nulls()) return;
    for (const RowIndex row : rows) {
        if (found[row] == 0 && (list.has_null || operand.is_null(row))) result.set_null(row);
    }
}

void Evaluator::run_subquery(Step& step, Selection rows) {
    Vector& result = step.place->result;
    if (step.args.empty()) {
        const RowIndex first = rows.front();
        settle_subquery(*step.expression, environment_, result, first, *step.arena);
        return spread(result, rows, result.is_null(first),
                      [&]<class T>(T) { return result.data<T>()[first]; });
    }
    if (step.is_volatile) limits_.lift_bound();
    for (const RowIndex& row : rows) {
        for (Step& arg : step.args) environment_.outer_values[arg.column] = run(arg, {&row, 1}).get(row);
        limits_.make_room(0);
        evaluate_subquery(*step.expression, environment_, result, row, *step.arena);
    }
}

}  // namespace sortie::engine
