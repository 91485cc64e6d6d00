#include "session/transaction_state.hpp"

#include "session/commands/drop.hpp"
#include "storage/catalog/catalog_store.hpp"
#include "types/calendar.hpp"

namespace sortie::engine {

TransactionState::TemporaryStore::TemporaryStore(Instance& instance, const Settings& settings)
    : file(instance.files, instance.anchored(settings.spill).directory),
      store(file, "temporary tables", instance.memory, load_catalog) {}

std::int64_t TransactionState::start_time() const {
    if (block_) return block_->start_time;
    const auto now = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
    return now.time_since_epoch().count() + kUnixEpochMicros;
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
        if (block_) block_->savepoints.clear();
        if (temporary_writer_) clear_before_commit(*temporary_writer_);
        if (writer_)
            writer_->commit(interrupt,
                            settings_.synchronous_commit ? Durability::kAtOnce : Durability::kLater);
        if (temporary_writer_) temporary_writer_->commit(interrupt);
    } catch (...) {
        roll_back();
        throw;
    }
    readers_.clear();
    writer_.reset();
    temporary_writer_.reset();
    if (block_ && block_->settings_to_keep) settings_ = std::move(*block_->settings_to_keep);
    block_.reset();
}

void TransactionState::roll_back() noexcept {
    if (block_) block_->savepoints.clear();
    abort();
    if (block_) settings_ = std::move(block_->settings_before);
    block_.reset();
}

void TransactionState::undo_since(const Savepoint* savepoint) noexcept {
    while (!readers_.empty() && (savepoint == nullptr || readers_.back().savepoint >= savepoint->number)) {
        UncommittedReader* reader = readers_.back().reader;
        readers_.pop_back();
        reader->abandon();
    }
    for (std::size_t i = 0; std::optional<WriteTransaction> * writer : {&writer_, &temporary_writer_}) {
        const auto* state = savepoint != nullptr && savepoint->states[i] ? &*savepoint->states[i] : nullptr;
        state != nullptr ? (*writer)->roll_back_to(*state) : writer->reset();
        ++i;
    }
}

void TransactionState::abort() noexcept {
    const bool has_savepoint = block_ && !block_->savepoints.empty();
    undo_since(has_savepoint ? &block_->savepoints.back() : nullptr);
    if (block_) block_->has_failed = true;
    if (block_ && !has_savepoint) block_->snapshot.reset();
}

void TransactionState::require_block(std::string_view statement, std::string_view savepoint) const {
    if (!block_)
        fail(sqlstate::kNoActiveSqlTransaction, "{} can only be used in transaction blocks", statement);
    // Its rows are stored in batches, so no savepoint lies between two of them. A statement's own
    // savepoint ends before it can store another.
    if (block_->unfinished_appenders > 0 && savepoint != kStatementSavepoint)
        fail(sqlstate::kObjectInUse, "{} cannot be used until the appender is finished", statement);
}

std::size_t TransactionState::find_savepoint(const std::string& name) const {
    for (std::size_t i = block_->savepoints.size(); i-- > 0;) {
        if (block_->savepoints[i].name == name) return i;
    }
    fail(sqlstate::kInvalidSavepointSpecification, "savepoint \"{}\" does not exist", name);
}

void TransactionState::add_savepoint(const std::string& name) {
    require_not_failed();
    require_block("SAVEPOINT", name);
    Savepoint savepoint{name, ++savepoints_made_, settings_, block_->settings_to_keep};
    if (writer_) savepoint.states[0] = writer_->save();
    if (temporary_writer_) savepoint.states[1] = temporary_writer_->save();
    block_->savepoints.push_back(std::move(savepoint));
}

void TransactionState::release_savepoint(const std::string& name) {
    require_not_failed();
    require_block("RELEASE SAVEPOINT", name);
    block_->savepoints.resize(find_savepoint(name));
    for (WriteTransaction* open : {writer(), temporary_writer_ ? &*temporary_writer_ : nullptr}) {
        if (open != nullptr && block_->savepoints.empty()) open->free_space().forget_marks();
    }
}

void TransactionState::roll_back_to_savepoint(const std::string& name) {
    require_block("ROLLBACK TO SAVEPOINT", name);
    block_->savepoints.resize(find_savepoint(name) + 1);
    const Savepoint& savepoint = block_->savepoints.back();
    undo_since(&savepoint);
    settings_ = savepoint.settings;
    block_->settings_to_keep = savepoint.settings_to_keep;
    block_->has_failed = false;
}

Settings* TransactionState::settings_to_keep(bool is_local) {
    if (is_local && !block_->settings_to_keep) block_->settings_to_keep = settings_;
    return block_ && block_->settings_to_keep ? &*block_->settings_to_keep : nullptr;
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
                    "Another connection committed after this transaction first read. Retry it, or start it "
                    "with BEGIN IMMEDIATE.");
    }
    // A rollback to a savepoint may give up the lock, but not what was read under it.
    if (block_ && !block_->savepoints.empty()) block_->snapshot = writer_->base();
    return *writer_;
}

const Snapshot* TransactionState::peek_temporary() const {
    if (temporary_writer_) return &temporary_writer_->current();
    return temporary_ ? temporary_->store.snapshot().get() : nullptr;
}

std::shared_ptr<const Snapshot> TransactionState::temporary_snapshot() {
    if (!temporary_writer_) return temporary_ ? temporary_->store.snapshot() : nullptr;
    temporary_writer_->start_statement();
    return temporary_writer_->freeze();
}

WriteTransaction& TransactionState::start_writing_temporary(const Interrupt& interrupt) {
    if (!temporary_) temporary_ = std::make_unique<TemporaryStore>(instance_, settings_);
    if (!temporary_writer_)
        temporary_writer_.emplace(temporary_->store, std::chrono::milliseconds(0), interrupt);
    temporary_writer_->start_statement();
    return *temporary_writer_;
}

WriteTransaction& TransactionState::writer_of(bool is_temporary, const Interrupt& interrupt) {
    if (is_temporary) return temporary_writer_ ? *temporary_writer_ : start_writing_temporary(interrupt);
    return writer_ ? *writer_ : start_writing(interrupt);
}

void TransactionState::close_inherited() noexcept {
    if (temporary_) temporary_->file.close_inherited();
}

void TransactionState::watch(UncommittedReader& reader) {
    if (writer_ || temporary_writer_) readers_.push_back({&reader, savepoints_made_});
}

void TransactionState::unwatch(UncommittedReader& reader) noexcept {
    std::erase_if(readers_, [&](const Reader& own) { return own.reader == &reader; });
}

}  // namespace sortie::engine
