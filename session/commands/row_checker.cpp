#include "session/commands/row_checker.hpp"

#include <numeric>

#include "storage/table/table_writer.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

std::vector<ColumnId> ids_of_columns(const Table& table) {
    std::vector<ColumnId> ids(table.columns.size());
    std::iota(ids.begin(), ids.end(), 0);
    return ids;
}

}  // namespace

RowChecker::Ruled::Ruled(const Table& table, const RowRules& rules, Environment given)
    : environment(std::move(given)),
      ids(ids_of_columns(table)),
      values(rules.values, ids, environment),
      checks(rules.checks, ids, environment),
      completed(table.types(), environment.context) {}

RowChecker::RowChecker(const Table& table, const RowRules* rules, const CallEnvironment& call,
                       Context& memory, const Interrupt& interrupt)
    : table_(table), rules_(rules), packed_(table.types(), memory) {
    if (rules != nullptr)
        ruled_.emplace(table, *rules, Environment{rules->columns, {}, call, memory, interrupt});
}

Batch& RowChecker::complete(Batch& batch) {
    const Selection rows = all_rows(batch.size());
    failed_row_ = batch.size();
    ruled_->checks.start(batch);
    for (std::size_t check = 0; check < rules_->checks.size() && failed_row_ > 0; ++check) {
        const Vector& holds = ruled_->checks.evaluate(check, rows.first(failed_row_));
        std::size_t row = 0;
        while (row < failed_row_ && (holds.is_null(row) || holds.is_true(row))) ++row;
        if (std::exchange(failed_row_, row) != row) failed_check_ = check;
    }
    if (rules_->computed.empty()) return batch;

    Batch& completed = ruled_->completed;
    completed.set_size(std::min(failed_row_ + 1, batch.size()));
    for (std::size_t column = 0; column < completed.column_count(); ++column)
        completed.lend(column, batch.column(column));
    ruled_->values.start(batch);
    for (std::size_t i = 0; i < rules_->computed.size(); ++i) compute(i, rows.first(failed_row_));
    return completed;
}

/// A partial index's keys come after its condition, and are computed only where that holds.
void RowChecker::compute(std::size_t which, Selection rows) {
    const std::size_t column = rules_->computed[which];
    Batch& completed = ruled_->completed;
    std::array<RowIndex, kBatchRows> chosen;
    if (const std::optional<std::size_t> condition = rules_->conditions[which]) {
        const Vector& holds = completed.column(*condition);
        rows = {chosen.begin(), std::ranges::copy_if(rows, chosen.begin(), [&](RowIndex row) {
                                    return holds.is_true(row);
                                }).out};
    }
    Vector& out = completed.fill(column);
    out.reset(completed.size());
    if (!rows.empty()) out.copy(ruled_->values.evaluate(which, rows), rows);
    for (std::size_t row = 0, next = 0; row < completed.size(); ++row) {
        if (next < rows.size() && rows[next] == row) {
            ++next;
        } else {
            out.set_null(row);
        }
    }
}

void RowChecker::fail_check(RowPointer row) const {
    for (const Field& field : table_.layout.fields()) {
        if (table_.columns[field.index].not_null && field.is_null(row)) fail_null_value(table_, field.index);
    }
    fail(sqlstate::kCheckViolation, "new row for relation \"{}\" violates check constraint \"{}\"",
         table_.name, table_.checks[failed_check_].name);
}

}  // namespace sortie::engine
