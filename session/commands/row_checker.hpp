#pragma once

#include "executor/expr/evaluator.hpp"
#include "planner/plan/row_rules.hpp"
#include "session/commands/packed_rows.hpp"
#include "session/commands/statement_scope.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {

/// Stands between any writer and a table: fills in the computed columns, tests the CHECK constraints, and
/// packs the rows.
class RowChecker {
public:
    /// `rules` may be null.
    RowChecker(const Table& table, const RowRules* rules, StatementScope& scope)
        : RowChecker(table, rules, scope.environment, scope.memory, scope.interrupt) {}
    RowChecker(const Table& table, const RowRules* rules, const CallEnvironment& call, Context& memory,
               const Interrupt& interrupt);
    RowChecker(const RowChecker&) = delete;

    /// The batch's first columns are the table's. Calls visit(row, position) for each row, up to one that
    /// fails a check.
    template <class Visit>
    void for_each(Batch& batch, Visit visit) {
        if (!ruled_) return packed_.for_each_of(batch, visit);
        packed_.for_each_of(complete(batch), [&](RowPointer row, std::size_t i) {
            if (i == failed_row_) fail_check(row);
            visit(row, i);
        });
    }

private:
    struct Ruled {
        Ruled(const Table& table, const RowRules& rules, Environment given);

        Environment environment;
        std::vector<ColumnId> ids;
        Evaluator values;
        Evaluator checks;
        Batch completed;
    };

    Batch& complete(Batch& batch);
    void compute(std::size_t which, Selection rows);
    [[noreturn]] void fail_check(RowPointer row) const;

    const Table& table_;
    const RowRules* rules_;
    PackedRows packed_;
    std::optional<Ruled> ruled_;
    std::size_t failed_row_ = 0;
    std::size_t failed_check_ = 0;
};

}  // namespace sortie::engine
