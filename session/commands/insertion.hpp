#pragma once

#include <bitset>
#include <memory_resource>
#include <optional>
#include <unordered_map>

#include "session/commands/row_checker.hpp"
#include "session/commands/written_rows.hpp"
#include "storage/table/table_writer.hpp"

namespace sortie::engine {

/// What an INSERT does with the rows of its query. ON CONFLICT goes a row at a time, since each may meet the
/// one before.
class Insertion {
public:
    Insertion(const statement::Insert& insert, const PhysicalQuery& query, const Environment& environment);

    /// Before each run of the statement. `returned` is null without RETURNING. `heap_pages` is how many the
    /// table has; a lone row, which can meet no other of the statement, does without.
    void start(TableWriter& writer, HeldRows* returned, std::optional<PageNumber> heap_pages = {});
    /// Returns how many it inserted or updated.
    std::size_t add(Batch& batch);

private:
    /// Presents one packed row as a batch.
    struct LoneRow {
        RowPointer row = nullptr;
        std::optional<Batch> batch;
    };

    bool upsert(RowPointer proposed);
    bool update(RowId id, RowPointer proposed);
    Batch& show(LoneRow& lone, RowPointer row);
    void note_written(RowId id);
    bool was_written(RowId id) const;

    static constexpr RowId kRowsPerMark = 256;

    const statement::Insert& insert_;
    Environment environment_;
    RowChecker checker_;
    /// Only with RETURNING or DO UPDATE.
    std::optional<WrittenRows> written_;
    TableWriter* writer_ = nullptr;
    HeldRows* returned_ = nullptr;

    std::vector<std::size_t> fields_;
    LoneRow new_;
    LoneRow old_;
    Array<std::byte> old_bytes_;
    std::optional<Batch> updated_;
    std::optional<RowChecker> update_checker_;

    /// The rows of later pages are all the statement's own. Those of the others have a bit each.
    std::optional<PageNumber> heap_pages_;
    std::pmr::unordered_map<RowId, std::bitset<kRowsPerMark>> marks_;
};

}  // namespace sortie::engine
