#pragma once

#include "planner/plan/row_rules.hpp"
#include "session/commands/packed_rows.hpp"
#include "session/host/column_writer.hpp"
#include "session/session.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {

/// What stands behind an Appender. It gathers a batch of rows, and stores it as an INSERT would.
/// Outside a transaction block it opens one of its own.
class Loader : public ProcessBound {
public:
    /// Called inside Session::attempt.
    Loader(std::shared_ptr<Session> session, std::string_view table);
    Loader(const Loader&) = delete;
    ~Loader();

    void append_row(std::span<const Argument> values);
    std::uint64_t finish();
    void close_inherited() noexcept { session_->close_inherited(); }

private:
    /// A failure of the work ends the load.
    template <class Work>
    void attempt(const Work& work);
    void store_batch(bool is_last);
    std::shared_ptr<const Table> current_table() const;
    void bind_rules();
    bool is_in_its_transaction() const;
    void leave() noexcept;

    std::shared_ptr<Session> session_;
    Interrupt interrupt_;
    std::shared_ptr<const Table> table_;
    /// The visible ones.
    std::vector<Vector> columns_;
    GenerationContext arena_;
    ColumnWriter writer_;
    Batch batch_;
    /// Null if the table has none.
    std::shared_ptr<const RowRules> rules_;
    /// Whose functions they may call.
    std::shared_ptr<const HostObjects> host_;
    std::uint64_t count_ = 0;
    bool owns_transaction_ = false;
    /// 0 once the load has ended.
    std::uint64_t transaction_serial_ = 0;
};

}  // namespace sortie::engine
