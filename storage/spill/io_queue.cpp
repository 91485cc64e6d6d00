#include "storage/spill/io_queue.hpp"

#include "storage/io/ring.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr unsigned kRingEntries = 64;  // deep enough for any disk; later transfers wait their turn

}  // namespace

IoQueue::IoQueue(SpillSpace& space) : space_(space) {}

IoQueue::~IoQueue() {
    while (in_flight_ > 0) reap_one();
}

IoQueue::Ticket IoQueue::write(SpillFile& file, std::uint64_t offset, std::span<const std::byte> buffer) {
    // A ring costs a thread, so only a statement's first is opened just to learn whether the kernel allows
    // one.
    if (!space_.has_asked_for_ring_.exchange(true)) open_ring();
    return start(
        {file.file_.get(), true, false, offset, {const_cast<std::byte*>(buffer.data()), buffer.size()}});
}

IoQueue::Ticket IoQueue::read(SpillFile& file, std::uint64_t offset, std::span<std::byte> buffer) {
    return read(*file.file_, offset, buffer);
}

IoQueue::Ticket IoQueue::read(File& file, std::uint64_t offset, std::span<std::byte> buffer) {
    return start({&file, false, false, offset, buffer});
}

bool IoQueue::may_use_ring() const {
    return space_.settings_.method == IoMethod::kIoUring && !space_.ring_refused_;
}

void IoQueue::open_ring() {
    if (ring_ || !may_use_ring()) return;
    ring_ = space_.files_.open_ring(kRingEntries);
    if (!ring_) space_.ring_refused_ = true;
}

IoQueue::Ticket IoQueue::start(Transfer transfer) {
    const bool is_small = transfer.file->is_quicker_plainly(transfer.is_write, transfer.buffer.size());
    if (may_use_ring() && is_small && !transfer.is_write)
        transfer.advance(transfer.file->read_cached(transfer.offset, transfer.buffer));
    const bool needs_ring = may_use_ring() && !transfer.buffer.empty() && !(is_small && transfer.is_write);
    if (needs_ring) open_ring();
    if (unused_.empty()) {
        transfers_.emplace_back();
        unused_.reserve(transfers_.capacity());  // so that returning a ticket cannot fail
        unused_.push_back(static_cast<Ticket>(transfers_.size() - 1));
    }
    const Ticket ticket = unused_.back();
    unused_.pop_back();
    if (ring_ && needs_ring) {
        if (in_flight_ == kRingEntries) reap_one();
        transfer.in_flight = ring_->submit(
            {transfer.file->descriptor(), transfer.is_write, transfer.offset, transfer.buffer, ticket});
        in_flight_ += transfer.in_flight;
    }
    transfers_[ticket] = transfer;
    return ticket;
}

void IoQueue::reap_one() noexcept {
    const Ring::Completion completion = ring_->reap();
    Transfer& transfer = transfers_[completion.tag];
    transfer.advance(static_cast<std::size_t>(std::max(completion.result, 0)));
    transfer.in_flight = false;
    --in_flight_;
}

void IoQueue::abandon(Ticket ticket) noexcept {
    while (transfers_[ticket].in_flight) reap_one();
    unused_.push_back(ticket);
}

bool IoQueue::try_wait(Ticket ticket) {
    abandon(ticket);
    const Transfer& rest = transfers_[ticket];
    if (rest.is_write) rest.file->write(rest.offset, rest.buffer);
    return rest.is_write || rest.file->read(rest.offset, rest.buffer) == rest.buffer.size();
}

void IoQueue::wait(Ticket ticket) {
    if (!try_wait(ticket)) fail(sqlstate::kIoError, "could not read a temporary file: it ends too soon");
}

}  // namespace sortie::engine
