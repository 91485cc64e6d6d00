// Reads a finished PartitionedRows, wherever its rows are, in *pieces* of a few chunks or extents.
#pragma once

#include "executor/pipeline/site.hpp"
#include "executor/spill/partitioned_rows.hpp"

namespace sortie::engine {

/// Hands out the pieces of some partitions, to one reader or many, always in the same order. Thread-safe.
class PieceCursor {
public:
    struct Piece {
        /// In memory: from this chunk up to `end`.
        const PartitionWriter::Chunk* chunk = nullptr;
        const PartitionWriter::Chunk* end = nullptr;
        SpilledRows spilled;
        /// On disk: how many rows the earlier pieces have.
        std::size_t first_row = 0;
    };

    PieceCursor(const PartitionedRows& rows, PartitionRange range, const QuerySettings& settings);

    const PartitionedRows& rows() const { return rows_; }

    /// Returns the piece's number; nothing at the end.
    std::optional<std::size_t> take(Piece& piece, IoQueue& queue);

private:
    bool take_chunks(Piece& piece);
    bool take_extents(Piece& piece, IoQueue& queue);

    const PartitionedRows& rows_;
    PartitionRange range_;
    std::size_t piece_bytes_;

    std::mutex mutex_;
    std::size_t pieces_ = 0;
    std::size_t writer_ = 0;
    std::size_t partition_;
    const PartitionWriter::Chunk* chunk_ = nullptr;
    std::size_t spill_ = 0;
    std::size_t rows_taken_ = 0;
};

/// Its morsels are pieces. Rows that are in memory are shown where they lie.
class PartitionReader final : public Source {
public:
    /// The batches have these `fields` of the rows, which have these `types`. `share` tunes the buffers.
    PartitionReader(std::span<const Type> types, std::vector<std::size_t> fields, std::size_t share,
                    Context& context, const Workspace& workspace);
    /// With all the fields.
    PartitionReader(std::span<const Type> types, std::size_t share, Context& context,
                    const Workspace& workspace)
        : PartitionReader(types, first_positions(types.size()), share, context, workspace) {}

    /// Comes first, and may come again once all that was taken has been read. The rows have the same layout.
    void read_from(PieceCursor& cursor) { cursor_ = &cursor; }

    std::optional<std::size_t> take_morsel() override;
    Batch* next() override;
    /// For one that has the cursor to itself: null only at the end of all the pieces.
    Batch* next_of_any_piece();

    /// On disk: how many of the cursor's rows come before the last batch.
    std::size_t position() const { return position_; }

private:
    std::span<const RowPointer> next_in_memory();
    std::span<const RowPointer> next_on_disk();

    std::vector<std::size_t> fields_;
    std::size_t read_bytes_;
    Context& context_;
    const Interrupt& interrupt_;
    PieceCursor* cursor_ = nullptr;
    PieceCursor::Piece piece_;
    std::size_t position_ = 0;

    Array<RowPointer> pointers_;
    std::span<const std::byte> unread_;
    RowLayout spilled_layout_;
    Array<std::byte> buffers_;
    IoQueue queue_;
    std::optional<SpillReader> spilled_;
    Batch batch_;
};

/// The rows of some partitions as the source of a pipeline. `rows` must outlive it.
class PartitionScan final : public SingleWaveStage {
public:
    PartitionScan(const PartitionedRows& rows, PartitionRange range, std::vector<std::size_t> fields,
                  const Site& site);
    PartitionScan(const PartitionedRows& rows, PartitionRange range, const Site& site)
        : PartitionScan(rows, range, first_positions(rows.packer().types().size()), site) {}

    /// The lane's source is a PartitionReader.
    Lane open(const Worker& worker) override;

private:
    std::size_t start() override;

    RowTotals totals_;
    PieceCursor cursor_;
    std::vector<std::size_t> fields_;
    Site site_;
};

}  // namespace sortie::engine
