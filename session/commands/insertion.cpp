#include "session/commands/insertion.hpp"

#include "types/failure.hpp"

namespace sortie::engine {

Insertion::Insertion(const statement::Insert& insert, const PhysicalQuery& query,
                     const Environment& environment)
    : insert_(insert),
      environment_(environment.outermost()),
      checker_(*insert.table, insert.rules.get(), environment.call, environment.context,
               environment.interrupt),
      old_bytes_(environment.context),
      marks_(&environment.context) {
    if (!insert.returned.empty() || insert.updates())
        written_.emplace(insert, query, environment.outermost());
    if (insert.on_conflict) fields_ = first_positions(insert.table->columns.size());
}

void Insertion::start(TableWriter& writer, HeldRows* returned, std::optional<PageNumber> heap_pages) {
    writer_ = &writer;
    returned_ = returned;
    heap_pages_ = heap_pages;

    if (written_) written_->forget_parameters();
}

std::size_t Insertion::add(Batch& batch) {
    if (insert_.on_conflict) {
        std::size_t count = 0;
        checker_.for_each(batch, [&](RowPointer row, std::size_t) { count += upsert(row); });
        return count;
    }
    checker_.for_each(batch, [&](RowPointer row, std::size_t) { writer_->insert(row); });
    if (returned_ != nullptr) {
        written_->start(&batch, nullptr, &batch);
        written_->add_to(*returned_);
    }
    return batch.size();
}

Batch& Insertion::show(LoneRow& lone, RowPointer row) {
    if (!lone.batch) lone.batch.emplace(insert_.table->types(), environment_.context);
    lone.row = row;
    lone.batch->set_rows({&lone.row, 1}, insert_.table->layout, fields_);
    return *lone.batch;
}

void Insertion::note_written(RowId id) {
    if (insert_.updates() && heap_pages_ && page_of(id) < *heap_pages_)
        marks_[id / kRowsPerMark].set(static_cast<std::size_t>(id % kRowsPerMark));
}

bool Insertion::was_written(RowId id) const {
    if (!heap_pages_) return false;
    const auto marks = marks_.find(id / kRowsPerMark);
    return page_of(id) >= *heap_pages_ ||
           (marks != marks_.end() && marks->second[static_cast<std::size_t>(id % kRowsPerMark)]);
}

bool Insertion::upsert(RowPointer proposed) {
    writer_->check_not_null(proposed);
    for (const std::size_t index : insert_.on_conflict->arbiters) {
        if (const std::optional<RowId> id = writer_->find_equal(index, proposed))
            return insert_.updates() && update(*id, proposed);
    }
    note_written(writer_->insert(proposed));
    if (returned_ == nullptr) return true;
    written_->start(&show(new_, proposed), nullptr, nullptr);
    written_->add_to(*returned_);
    return true;
}

bool Insertion::update(RowId id, RowPointer proposed) {
    if (was_written(id)) {
        throw Error(sqlstate::kCardinalityViolation,
                    "ON CONFLICT DO UPDATE command cannot affect row a second time", {},
                    "Ensure that no rows proposed for insertion within the same command have duplicate "
                    "constrained values.");
    }
    const Table& table = *insert_.table;
    const RowPointer stored = writer_->read(id);
    old_bytes_.clear();
    old_bytes_.append({stored, table.layout.size_of(stored)});
    Batch& old_row = show(old_, old_bytes_.data());
    written_->start(&show(new_, proposed), &old_row, nullptr);
    std::size_t next = insert_.returned.size();
    if (!written_->evaluate(next++).is_true(0)) return false;

    if (!updated_) updated_.emplace(table.types(), environment_.context);
    if (!update_checker_)
        update_checker_.emplace(table, insert_.rules.get(), environment_.call, environment_.context,
                                environment_.interrupt);
    updated_->set_size(1);
    for (const std::size_t column : fields_)
        updated_->lend(column, contains(insert_.on_conflict->assigned, column) ? written_->evaluate(next++)
                                                                               : old_row.column(column));
    update_checker_->for_each(*updated_, [&](RowPointer row, std::size_t) {
        note_written(writer_->replace(id, row, insert_.on_conflict->assigned));
        if (returned_ == nullptr) return;
        written_->start(&show(new_, row), &old_row, nullptr);
        written_->add_to(*returned_);
    });
    return true;
}

}  // namespace sortie::engine
