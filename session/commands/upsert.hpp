#pragma once

#include <bitset>
#include <unordered_map>

#include "session/commands/row_checker.hpp"
#include "session/commands/written_rows.hpp"
#include "storage/table/table_writer.hpp"

namespace sortie::engine {

/// INSERT ... ON CONFLICT. It goes a row at a time, since each may meet the one before.
class Upsert {
public:
    /// `written` and `returned` are null unless the statement needs them.
    Upsert(const statement::Insert& insert, TableWriter& writer, WrittenRows* written, HeldRows* returned,
           PageNumber heap_pages, StatementScope& scope);

    /// Returns whether it inserted or updated.
    bool apply(RowPointer proposed);

private:
    /// Presents one packed row as a batch.
    struct LoneRow {
        RowPointer row = nullptr;
        Batch batch;
    };

    bool update(RowId id, RowPointer proposed);
    Batch& show(LoneRow& lone, RowPointer row);
    void note_written(RowId id);
    bool was_written(RowId id) const;

    static constexpr RowId kRowsPerMark = 256;

    const statement::Insert& insert_;
    const statement::OnConflict& conflict_;
    TableWriter& writer_;
    WrittenRows* written_;
    HeldRows* returned_;
    StatementScope& scope_;
    std::vector<std::size_t> fields_;
    LoneRow new_;
    LoneRow old_;
    Array<std::byte> old_bytes_;
    std::optional<Batch> updated_;
    std::optional<RowChecker> checker_;

    /// The rows of later pages are all the statement's own. Those of the others have a bit each.
    PageNumber heap_pages_;
    std::pmr::unordered_map<RowId, std::bitset<kRowsPerMark>> marks_;
};

}  // namespace sortie::engine
