#include "executor/pipeline/round.hpp"

#include <numeric>

namespace sortie::engine {
namespace {

constexpr std::size_t kBlocksPerBuffer = 4;

}  // namespace

Round::Round(std::span<const Type> types, Context& context)
    : context_(context), packer_(types), output_(types, context) {}

void Round::start(std::size_t workers, std::size_t bytes) {
    if (std::exchange(most_bytes_, bytes) != bytes) buffers_.clear();
    for (Buffer& buffer : buffers_) {
        buffer.chunks.reset();
        buffer.rows.clear();
        buffer.bytes = 0;
    }
    const std::size_t block = BlockCache::round_down(bytes / kBlocksPerBuffer);
    while (buffers_.size() < workers) buffers_.emplace_back(context_, BlockSizes{block, block, block});
    pieces_.clear();
    position_ = 0;
}

Round::Piece Round::begin_piece(std::size_t worker) const {
    return {.worker = worker, .begin = buffers_[worker].rows.size(), .end = buffers_[worker].rows.size()};
}

bool Round::add(Piece& piece, Batch& batch) {
    Buffer& buffer = buffers_[piece.worker];
    const Selection rows = all_rows(batch.size());
    RowSizes sizes;
    packer_.measure(batch, rows, sizes.data());
    const std::size_t bytes = std::accumulate(sizes.begin(), sizes.begin() + rows.size(),
                                              buffer.bytes + 2 * sizeof(RowPointer) * rows.size());
    if (bytes > most_bytes_) return false;

    buffer.bytes = bytes;
    buffer.rows.resize(piece.end + rows.size());
    auto** targets = const_cast<std::byte**>(&buffer.rows[piece.end]);
    for (const RowIndex row : rows) targets[row] = buffer.chunks.allocate_bytes(sizes[row]);
    packer_.pack(batch, rows, sizes.data(), targets);
    piece.end += rows.size();
    return true;
}

void Round::end_piece(Piece piece) {
    if (piece.begin == piece.end && !piece.is_cut_short()) return;
    Buffer& buffer = buffers_[piece.worker];
    buffer.bytes += 2 * sizeof(Piece);
    buffer.pieces.push_back(std::move(piece));
}

void Round::finish() {
    for (Buffer& buffer : buffers_) {
        std::ranges::move(buffer.pieces, std::back_inserter(pieces_));
        buffer.pieces.clear();
    }
    std::ranges::sort(pieces_, {}, &Piece::morsel);
}

Batch* Round::next_rows() {
    Piece& piece = pieces_[position_];
    if (piece.begin == piece.end) return nullptr;
    const std::size_t count = std::min(piece.end - piece.begin, rows_per_batch(output_.column_count()));
    packer_.present(buffers_[piece.worker].rows.span().subspan(piece.begin, count), output_);
    piece.begin += count;
    return &output_;
}

}  // namespace sortie::engine
