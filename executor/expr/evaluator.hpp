#pragma once

// Evaluates expressions a batch at a time.
//
// Each node of an expression computes a whole vector before its parent starts, so the cost of
// interpreting is paid once for a thousand rows. Every call names the rows it is wanted for. That is
// how CASE, AND, OR and COALESCE keep their promise not to evaluate what they exclude: they pass
// their later arguments a shorter selection.

#include <vector>

#include "executor/runtime/runtime.hpp"

namespace sortie::engine {

class Evaluator {
public:
    /// A column that is not in `input` is an enclosing query's, and is read now, as a constant.
    Evaluator(std::span<const Expression> expressions, std::span<const ColumnId> input, Runtime& runtime);
    ~Evaluator();

    /// Moves to a new batch, which ends the life of all earlier results.
    void start(Batch& batch);
    /// Expression `which`, set at `rows` only.
    const Vector& evaluate(std::size_t which, Selection rows);
    /// Those of `rows` for which expression `which` is true.
    Selection filter(std::size_t which, Selection rows);

    /// How many rows the next batch should have at most, going by the bytes that the last one made.
    std::size_t rows_that_fit() const;

private:
    struct Step;

    Step compile(const Expression& expression);
    Step compile_column(ColumnId id, Type type);
    const Vector& run(Step& step, Selection rows);
    Selection run_filter(Step& step, Selection rows);
    void run_call(Step& step, const Function& function, Selection rows);
    void run_logic(Step& step, bool decisive, Selection rows);
    void run_case(Step& step, Selection rows);
    void run_coalesce(Step& step, Selection rows);
    void run_in_list(Step& step, const InList& list, Selection rows);
    void run_subquery(Step& step, Selection rows);

    Runtime& runtime_;
    std::span<const ColumnId> input_;
    std::vector<Step> roots_;
    /// What each Let in progress has bound.
    std::vector<std::pair<ColumnId, const Vector*>> bound_;
    GenerationContext arena_;
    bool makes_bytes_ = false;
    Batch* batch_ = nullptr;
    std::size_t batch_rows_ = 0;
};

/// For an expression that reads no column, or only those of enclosing queries.
Value evaluate_once(const Expression& expression, Runtime& runtime);
std::vector<Value> evaluate_each(std::span<const Expression> expressions, Runtime& runtime);

}  // namespace sortie::engine
