#pragma once

#include "executor/expr/evaluator.hpp"
#include "planner/binder/statement.hpp"
#include "planner/physical/physical_plan.hpp"
#include "session/commands/held_rows.hpp"

namespace sortie::engine {

/// Evaluates a write's Query::afterwards, over the rows as they are written.
class WrittenRows {
public:
    WrittenRows(const statement::Write& write, const PhysicalQuery& query, Environment environment);
    WrittenRows(const WrittenRows&) = delete;

    /// The batches have the same size, and any may be null. Ends the life of earlier results.
    void start(Batch* new_rows, Batch* old_rows, Batch* query_rows);
    const Vector& evaluate(std::size_t which) { return evaluator_.evaluate(which, all_rows(inputs_.size())); }
    void forget_parameters() { evaluator_.forget_parameters(); }
    /// RETURNING.
    void add_to(HeldRows& held);

private:
    const statement::Write& write_;
    Environment environment_;
    std::vector<ColumnId> ids_;
    Batch inputs_;
    Evaluator evaluator_;
    std::optional<Batch> results_;
};

std::vector<Type> returned_types(const statement::Write& write, const PhysicalQuery& query);

}  // namespace sortie::engine
