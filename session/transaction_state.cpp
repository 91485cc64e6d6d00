#include "session/transaction_state.hpp"

#include "types/calendar.hpp"

namespace sortie::engine {

std::int64_t TransactionState::start_time() const {
    if (block_) return block_->start_time;
    const auto now = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
    return now.time_since_epoch().count() + kUnixEpochDay * kMicrosPerDay;
}

void TransactionState::begin(bool read_only) {
    block_ = OpenBlock{settings_, start_time(), read_only};
    ++blocks_begun_;
}

void TransactionState::commit(const Interrupt& interrupt) {
    if (has_failed()) return roll_back();
    try {
        if (block_ && block_->unfinished_appenders > 0) {
            fail(sqlstate::kObjectInUse,
                 "the transaction was rolled back, because an appender was not finished");
        }
        if (writer_)
            writer_->commit(interrupt,
                            settings_.synchronous_commit ? Durability::kAtOnce : Durability::kLater);
    } catch (...) {
        roll_back();
        throw;
    }
    readers_.clear();
    writer_.reset();
    block_.reset();
}

void TransactionState::roll_back() noexcept {
    abort();
    if (block_) settings_ = std::move(block_->settings_before);
    block_.reset();
}

void TransactionState::abort() noexcept {
    for (UncommittedReader* reader : std::exchange(readers_, {})) reader->abandon();
    writer_.reset();
    if (!block_) return;
    block_->has_failed = true;
    block_->snapshot.reset();
}

void TransactionState::require_not_failed() const {
    if (!has_failed()) return;
    fail(sqlstate::kInFailedSqlTransaction,
         "current transaction is aborted, commands ignored until end of transaction block");
}

void TransactionState::require_writable() const {
    if (instance_.read_only)
        fail(sqlstate::kReadOnlySqlTransaction, "cannot write: the database is open read-only");
    if (block_ && block_->read_only)
        fail(sqlstate::kReadOnlySqlTransaction, "cannot write in a read-only transaction");
}

std::shared_ptr<const Snapshot> TransactionState::peek() const {
    if (writer_) return {writer_->base(), &writer_->current()};
    return block_ && block_->snapshot ? block_->snapshot : instance_.store.snapshot();
}

std::shared_ptr<const Snapshot> TransactionState::snapshot() {
    if (writer_) {
        writer_->start_statement();
        return writer_->freeze();
    }
    if (!block_) return instance_.store.snapshot();
    if (!block_->snapshot) block_->snapshot = instance_.store.snapshot();
    return block_->snapshot;
}

WriteTransaction& TransactionState::start_writing(const Interrupt& interrupt) {
    if (writer_) {
        writer_->start_statement();
        return *writer_;
    }
    require_writable();
    writer_.emplace(instance_.store, settings_.busy_timeout, interrupt);
    if (block_ && block_->snapshot && block_->snapshot != writer_->base()) {
        throw Error(sqlstate::kSerializationFailure, "could not serialize access due to concurrent update",
                    {},
                    "Another connection committed after this transaction first read. Retry the transaction.");
    }
    return *writer_;
}

void TransactionState::watch(UncommittedReader& reader) {
    if (writer_) readers_.push_back(&reader);
}

}  // namespace sortie::engine
