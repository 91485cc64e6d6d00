#include "session/commands/upsert.hpp"

#include "types/failure.hpp"

namespace sortie::engine {

Upsert::Upsert(const statement::Insert& insert, TableWriter& writer, WrittenRows* written, HeldRows* returned,
               PageNumber heap_pages, StatementScope& scope)
    : insert_(insert),
      conflict_(*insert.on_conflict),
      writer_(writer),
      written_(written),
      returned_(returned),
      scope_(scope),
      fields_(first_positions(insert.table->columns.size())),
      new_{nullptr, {insert.table->types(), scope.memory}},
      old_{nullptr, {insert.table->types(), scope.memory}},
      old_bytes_(scope.memory),
      heap_pages_(heap_pages),
      marks_(&scope.memory) {}

Batch& Upsert::show(LoneRow& lone, RowPointer row) {
    lone.row = row;
    lone.batch.set_rows({&lone.row, 1}, insert_.table->layout, fields_);
    return lone.batch;
}

void Upsert::note_written(RowId id) {
    if (!conflict_.assigned.empty() && page_of(id) < heap_pages_)
        marks_[id / kRowsPerMark].set(static_cast<std::size_t>(id % kRowsPerMark));
}

bool Upsert::was_written(RowId id) const {
    const auto marks = marks_.find(id / kRowsPerMark);
    return page_of(id) >= heap_pages_ ||
           (marks != marks_.end() && marks->second[static_cast<std::size_t>(id % kRowsPerMark)]);
}

bool Upsert::apply(RowPointer proposed) {
    writer_.check_not_null(proposed);
    for (const std::size_t index : conflict_.arbiters) {
        if (const std::optional<RowId> id = writer_.find_equal(index, proposed))
            return !conflict_.assigned.empty() && update(*id, proposed);
    }
    note_written(writer_.insert(proposed));
    if (returned_ == nullptr) return true;
    written_->start(&show(new_, proposed), nullptr, nullptr);
    written_->add_to(*returned_);
    return true;
}

bool Upsert::update(RowId id, RowPointer proposed) {
    if (was_written(id)) {
        throw Error(sqlstate::kCardinalityViolation,
                    "ON CONFLICT DO UPDATE command cannot affect row a second time", {},
                    "Ensure that no rows proposed for insertion within the same command have duplicate "
                    "constrained values.");
    }
    const Table& table = *insert_.table;
    const RowPointer stored = writer_.read(id);
    old_bytes_.clear();
    old_bytes_.append({stored, table.layout.size_of(stored)});
    Batch& old_row = show(old_, old_bytes_.data());
    written_->start(&show(new_, proposed), &old_row, nullptr);
    std::size_t next = insert_.returned.size();
    if (!written_->evaluate(next++).is_true(0)) return false;

    if (!updated_) updated_.emplace(table.types(), scope_.memory);
    if (!checker_) checker_.emplace(table, insert_.rules.get(), scope_);
    updated_->set_size(1);
    for (const std::size_t column : fields_)
        updated_->lend(column, contains(conflict_.assigned, column) ? written_->evaluate(next++)
                                                                    : old_row.column(column));
    checker_->for_each(*updated_, [&](RowPointer row, std::size_t) {
        note_written(writer_.replace(id, row, conflict_.assigned));
        if (returned_ == nullptr) return;
        written_->start(&show(new_, row), &old_row, nullptr);
        written_->add_to(*returned_);
    });
    return true;
}

}  // namespace sortie::engine
