#pragma once

// A session's view of the database, from one statement or from BEGIN to its end.
//
// A block reads one snapshot throughout, and takes the write lock at its first write. If another
// commit came between the two, what it read may be stale, and it fails with 40001. So transactions
// behave as if they ran one after another.

#include "session/instance.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

/// An open result that may be reading pages which a rollback would free.
class UncommittedReader {
public:
    /// Lets go of its snapshot.
    virtual void abandon() noexcept = 0;

protected:
    ~UncommittedReader() = default;
};

class TransactionState {
public:
    /// A rollback also undoes what SET did to `settings`.
    TransactionState(Instance& instance, Settings& settings) : instance_(instance), settings_(settings) {}
    ~TransactionState() { roll_back(); }

    bool in_block() const { return block_.has_value(); }
    bool has_failed() const { return block_ && block_->has_failed; }
    /// Names the open block among all of the session's. 0 if there is none.
    std::uint64_t serial() const { return block_ ? blocks_begun_ : 0; }
    /// now().
    std::int64_t start_time() const;

    void begin(bool read_only);
    /// Ends the block, or the writes of a lone statement. A failed block is rolled back instead.
    void commit(const Interrupt& interrupt);
    void roll_back() noexcept;
    /// After an error: drops every change. A block then takes nothing but its end.
    void abort() noexcept;

    /// Throws 25P02.
    void require_not_failed() const;
    /// Throws 25006.
    void require_writable() const;

    /// What a statement would see, without settling the block's snapshot. Good until the next write.
    std::shared_ptr<const Snapshot> peek() const;
    /// What a statement reads: the block's own changes included.
    std::shared_ptr<const Snapshot> snapshot();
    /// For one statement.
    WriteTransaction& start_writing(const Interrupt& interrupt);
    /// Null until the first write.
    WriteTransaction* writer() { return writer_ ? &*writer_ : nullptr; }

    /// Has a reader of snapshot() abandoned if the changes that it may see are dropped.
    void watch(UncommittedReader& reader);
    void unwatch(UncommittedReader& reader) noexcept { std::erase(readers_, &reader); }

    /// The block cannot commit while an appender has stored only some of its rows.
    void count_appender(int change) noexcept { block_->unfinished_appenders += change; }

private:
    struct OpenBlock {
        Settings settings_before;
        std::int64_t start_time = 0;
        bool read_only = false;
        bool has_failed = false;
        int unfinished_appenders = 0;
        std::shared_ptr<const Snapshot> snapshot = {};
    };

    Instance& instance_;
    Settings& settings_;
    std::optional<OpenBlock> block_;
    std::uint64_t blocks_begun_ = 0;
    std::optional<WriteTransaction> writer_;
    std::vector<UncommittedReader*> readers_;
};

}  // namespace sortie::engine
