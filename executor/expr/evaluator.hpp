#pragma once

// Evaluates expressions a batch at a time.
//
// Each node of an expression computes a whole vector before its parent starts, so the cost of
// interpreting is paid once for a thousand rows. Every call names the rows it is wanted for. That is
// how CASE, AND, OR and COALESCE keep their promise not to evaluate what they exclude: they pass
// their later arguments a shorter selection.

#include "executor/expr/program.hpp"
#include "types/call_limits.hpp"

namespace sortie::engine {

class Evaluator {
public:
    /// A column that is not in `input` is an enclosing query's, and is read now, as a constant.
    Evaluator(std::span<const Expression> expressions, std::span<const ColumnId> input,
              Environment& environment);

    /// After the values of the parameters have been changed in place.
    void forget_parameters();

    /// Moves to a new batch, which ends the life of all earlier results.
    void start(Batch& batch);
    /// Expression `which`, set at `rows` only.
    const Vector& evaluate(std::size_t which, Selection rows) { return run(program_.roots[which], rows); }
    /// Those of `rows` for which expression `which` is true. Valid until the next filter().
    Selection filter(std::size_t which, Selection rows);

    /// Starts `input`, and lends each expression's values to that column of `output`. Gives up, and returns
    /// false, if their texts turn out too large for so many rows: pass the first rows_that_fit() instead.
    bool project(Batch& input, Batch& output);
    /// How many rows the next batch should have at most, going by the bytes that the last one made.
    std::size_t rows_that_fit() const;

private:
    /// False if the work was given up. One that has called a volatile function never is.
    template <class Work>
    bool run_if_narrow(std::size_t rows, const Work& work);
    Selection run_filter(Step& step, Selection rows, Array<RowIndex>& out);

    // steps.cpp
    const Vector& run(Step& step, Selection rows);
    void compute(Step& step, Selection rows);
    void run_call(Step& step, const Function& function, Selection rows);
    void run_kernel(Step& step, const Function& function, std::span<const Vector* const> values,
                    Selection all);
    void run_attempt(Step& step, const Function& function, Selection rows);
    void run_logic(Step& step, bool decisive, Selection rows);
    void run_case(Step& step, Selection rows);
    void run_coalesce(Step& step, Selection rows);
    void list_array(Step& step, Selection rows);
    void run_in_list(Step& step, const InList& list, Selection rows);
    void run_subquery(Step& step, Selection rows);

    Environment& environment_;
    Program program_;
    CallLimits limits_;
    Batch* batch_ = nullptr;
    std::size_t batch_rows_ = 0;
    std::size_t most_rows_ = kBatchRows;
    Array<RowIndex> passed_;
};

/// For an expression that reads no column, or only those of enclosing queries.
Value evaluate_once(const Expression& expression, Environment& environment);
std::vector<Value> evaluate_each(std::span<const Expression> expressions, Environment& environment);

}  // namespace sortie::engine
