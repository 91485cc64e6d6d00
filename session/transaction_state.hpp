#pragma once

// A session's view of the database, from one statement or from BEGIN to its end.
//
// A block reads one snapshot throughout, and takes the write lock at its first write. If another
// commit came between the two, what it read may be stale, and it fails with 40001. So transactions
// behave as if they ran one after another.
//
// Temporary tables are in a store of the session's own, which goes through the same steps but is never waited
// for.

#include "session/instance.hpp"
#include "session/one_row_inserts.hpp"
#include "storage/pager/store.hpp"
#include "storage/pager/write_transaction.hpp"

#include <array>

namespace sortie::engine {

/// For undoing a statement that starts again. No SQL can name it.
inline constexpr const char* kStatementSavepoint = "";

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
    /// After an error: drops every change since the last savepoint. A block then takes nothing but a
    /// rollback.
    void abort() noexcept;

    // These throw 25P01 outside a block, and the last two 3B001 for an unknown name.
    void add_savepoint(const std::string& name);
    void release_savepoint(const std::string& name);
    void roll_back_to_savepoint(const std::string& name);

    /// What the settings will be after a commit. Null unless SET LOCAL has made them differ; `is_local` asks
    /// for that now.
    Settings* settings_to_keep(bool is_local);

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

    // The same for temporary tables. Until there has been one, the first two give null.
    const Snapshot* peek_temporary() const;
    std::shared_ptr<const Snapshot> temporary_snapshot();
    WriteTransaction& start_writing_temporary(const Interrupt& interrupt);
    /// That of either store. It may be in the middle of a statement.
    WriteTransaction& writer_of(bool is_temporary, const Interrupt& interrupt);
    void close_inherited() noexcept;

    /// Null outside a block.
    OneRowInserts* kept_inserts() { return block_ ? &block_->inserts : nullptr; }

    /// Has a reader of snapshot() abandoned if the changes that it may see are dropped.
    void watch(UncommittedReader& reader);
    void unwatch(UncommittedReader& reader) noexcept;

    /// The block cannot commit while an appender has stored only some of its rows.
    void count_appender(int change) noexcept { block_->unfinished_appenders += change; }

private:
    struct TemporaryStore {
        TemporaryStore(Instance& instance, const Settings& settings);

        PageFile file;
        Store store;
    };
    struct Savepoint {
        std::string name;
        std::uint64_t number;
        Settings settings;
        std::optional<Settings> settings_to_keep;
        /// For the database and the temporary store; absent where there was no writer.
        std::array<std::optional<WriteTransaction::Savepoint>, 2> states = {};
    };
    struct Reader {
        UncommittedReader* reader;
        /// Of the last savepoint before it.
        std::uint64_t savepoint;
    };

    /// Its place among the block's.
    std::size_t find_savepoint(const std::string& name) const;
    void require_block(std::string_view statement, std::string_view savepoint) const;
    /// Null for the start of the transaction.
    void undo_since(const Savepoint* savepoint) noexcept;

    struct OpenBlock {
        Settings settings_before;
        std::int64_t start_time = 0;
        bool read_only = false;
        bool has_failed = false;
        int unfinished_appenders = 0;
        std::shared_ptr<const Snapshot> snapshot = {};
        std::optional<Settings> settings_to_keep = {};
        std::vector<Savepoint> savepoints = {};
        OneRowInserts inserts = {};
    };

    Instance& instance_;
    Settings& settings_;
    std::unique_ptr<TemporaryStore> temporary_;
    std::optional<OpenBlock> block_;
    std::uint64_t blocks_begun_ = 0;
    std::optional<WriteTransaction> writer_;
    std::optional<WriteTransaction> temporary_writer_;
    std::uint64_t savepoints_made_ = 0;
    std::vector<Reader> readers_;
};

}  // namespace sortie::engine
