#include "executor/spill/partition_reader.hpp"

#include "memory/prefetch.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kPieceBytes = 32 * kKiB;  // about a batch, and so worth taking the lock for
constexpr std::size_t kSpilledPieceFactor = 8;  // long enough to read ahead in

}  // namespace

PieceCursor::PieceCursor(const PartitionedRows& rows, PartitionRange range, const QuerySettings& settings)
    : rows_(rows),
      range_(range),
      piece_bytes_(settings.force_parallel ? 1 : kPieceBytes),
      partition_(range.begin) {}

std::optional<std::size_t> PieceCursor::take(Piece& piece, IoQueue& queue) {
    piece = {};
    const std::lock_guard lock(mutex_);
    const bool is_found = rows_.is_spilled() ? take_extents(piece, queue) : take_chunks(piece);
    return is_found ? std::optional(pieces_++) : std::nullopt;
}

bool PieceCursor::take_chunks(Piece& piece) {
    while (chunk_ == nullptr) {
        if (writer_ == rows_.writers().size()) return false;
        chunk_ = rows_.writers()[writer_].first_chunk(partition_);
        if (++partition_ < range_.end) continue;
        partition_ = range_.begin;
        ++writer_;
    }
    piece.chunk = chunk_;
    for (std::size_t bytes = 0; chunk_ != nullptr && bytes < piece_bytes_; chunk_ = chunk_->next)
        bytes += chunk_->rows().size();
    piece.end = chunk_;
    return true;
}

bool PieceCursor::take_extents(Piece& piece, IoQueue& queue) {
    while (writer_ < rows_.writers().size() && piece.spilled.rows == 0) {
        const PartitionWriter& writer = rows_.writers()[writer_];
        while (spill_ < writer.spills() && piece.spilled.bytes < kSpilledPieceFactor * piece_bytes_)
            writer.find_spilled(spill_++, range_, queue, piece.spilled);
        if (spill_ < writer.spills()) continue;
        spill_ = 0;
        ++writer_;
    }
    piece.first_row = std::exchange(rows_taken_, rows_taken_ + piece.spilled.rows);
    return piece.spilled.rows > 0;
}

PartitionReader::PartitionReader(std::span<const Type> types, std::vector<std::size_t> fields,
                                 std::size_t share, Context& context, const Workspace& workspace)
    : fields_(std::move(fields)),
      read_bytes_(std::clamp(share / 64, 2 * kKiB, 64 * kKiB)),
      context_(context),
      interrupt_(workspace.interrupt),
      pointers_(context),
      buffers_(context),
      queue_(workspace.spill),
      batch_(types, workspace.context) {}

std::optional<std::size_t> PartitionReader::take_morsel() {
    const std::optional<std::size_t> number = cursor_->take(piece_, queue_);
    if (!number) return {};
    const PartitionedRows& rows = cursor_->rows();
    if (pointers_.empty()) {
        pointers_.resize(
            std::min({rows.totals(rows.all()).rows, rows_per_batch(fields_.size()), read_bytes_ / 8}));
    }
    if (!rows.is_spilled()) return number;

    if (!spilled_) {
        spilled_layout_ = rows.packer().layout();
        buffers_.resize(SpillReader::kBuffers * read_bytes_);
        spilled_.emplace(spilled_layout_, queue_, buffers_.span(), pointers_.span(), context_);
    }
    spilled_->start(piece_.spilled);
    return number;
}

Batch* PartitionReader::next() {
    interrupt_.check();
    const std::span<const RowPointer> rows = piece_.spilled.rows > 0 ? next_on_disk() : next_in_memory();
    if (rows.empty()) return nullptr;
    batch_.set_rows(rows, cursor_->rows().packer().layout(), fields_);
    return &batch_;
}

Batch* PartitionReader::next_of_any_piece() {
    do {
        if (Batch* batch = next()) return batch;
    } while (take_morsel());
    return nullptr;
}

std::span<const RowPointer> PartitionReader::next_in_memory() {
    const RowLayout& layout = cursor_->rows().packer().layout();
    RowPointer* next = pointers_.begin();
    while (next < pointers_.end() && (!unread_.empty() || piece_.chunk != piece_.end)) {
        if (unread_.empty()) {
            unread_ = std::exchange(piece_.chunk, piece_.chunk->next)->rows();
            // Each row's place depends on the last one's size, so its misses would come one at a time.
            for (std::size_t at = 0; at < std::min(unread_.size(), kPieceBytes); at += kCacheLineBytes)
                prefetch(&unread_[at]);
        }
        RowPointer row = unread_.data();
        const RowPointer end = row + unread_.size();
        for (; row < end && next < pointers_.end(); row += layout.size_of(row)) *next++ = row;
        unread_ = {row, end};
    }
    return {pointers_.begin(), next};
}

std::span<const RowPointer> PartitionReader::next_on_disk() {
    const std::span<const RowPointer> rows = spilled_->window();
    spilled_->consume(rows.size());
    position_ = std::exchange(piece_.first_row, piece_.first_row + rows.size());
    return rows;
}

PartitionScan::PartitionScan(const PartitionedRows& rows, PartitionRange range,
                             std::vector<std::size_t> fields, const Site& site)
    : totals_(rows.totals(range)),
      cursor_(rows, range, site.workspace.settings),
      fields_(std::move(fields)),
      site_(site) {}

std::size_t PartitionScan::start() {
    return std::max(site_.workers_for(static_cast<double>(totals_.bytes)),
                    site_.workers_for(totals_.rows, 0));
}

Lane PartitionScan::open(const Worker& worker) {
    std::vector<Type> types;
    types.reserve(fields_.size());
    for (const std::size_t field : fields_) types.push_back(cursor_.rows().packer().types()[field]);
    Lane lane = lane_of<PartitionReader>(types, fields_, cursor_.rows().shape().share / worker.count,
                                         site_.workspace.context, site_.workspace);
    static_cast<PartitionReader*>(lane.source)->read_from(cursor_);
    return lane;
}

}  // namespace sortie::engine
