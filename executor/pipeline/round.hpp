#pragma once

#include <deque>
#include <exception>

#include "executor/runtime/operator.hpp"
#include "executor/runtime/row_packer.hpp"
#include "memory/generation_context.hpp"

namespace sortie::engine {

/// What the workers of a Gather made between two moments at which none was running.
class Round {
public:
    /// The rows of one morsel, and what stopped it if that was not its end.
    struct Piece {
        std::size_t morsel = SIZE_MAX;
        std::size_t worker = 0;
        /// Among the worker's rows.
        std::size_t begin = 0;
        std::size_t end = 0;
        /// The batch that did not fit. It stays valid without a copy, however large its values are.
        Batch* overflow = nullptr;
        std::exception_ptr failure = nullptr;

        bool is_cut_short() const { return overflow != nullptr || failure; }
    };

    Round(std::span<const Type> types, Context& context);

    /// Forgets the last round. Each worker may hold `bytes`.
    void start(std::size_t workers, std::size_t bytes);

    // For each worker, at the same time.

    Piece begin_piece(std::size_t worker) const;
    /// False if the batch does not fit.
    bool add(Piece& piece, Batch& batch);
    void end_piece(Piece piece);
    /// Whether the worker had better not begin another morsel.
    bool is_half_full(std::size_t worker) const { return buffers_[worker].bytes > most_bytes_ / 2; }

    // For the reader, afterwards.

    /// Puts the pieces in the order of their morsels.
    void finish();
    bool is_read() const { return position_ == pieces_.size(); }
    bool has_piece_cut_short() const { return std::ranges::any_of(pieces_, &Piece::is_cut_short); }
    /// The next rows of the first piece; null once it has no more.
    Batch* next_rows();
    Piece pop_piece() { return std::move(pieces_[position_++]); }

private:
    struct alignas(64) Buffer {
        Buffer(Context& context, BlockSizes blocks) : chunks(&context, blocks), rows(context) {}

        GenerationContext chunks;
        Array<RowPointer> rows;
        std::vector<Piece> pieces;
        std::size_t bytes = 0;
    };

    Context& context_;
    RowPacker packer_;
    std::size_t most_bytes_ = 0;
    std::deque<Buffer> buffers_;
    std::vector<Piece> pieces_;
    std::size_t position_ = 0;
    Batch output_;
};

}  // namespace sortie::engine
