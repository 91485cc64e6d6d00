#include "session/loader.hpp"

#include "executor/runtime/operator.hpp"
#include "session/commands/statistics.hpp"
#include "storage/catalog/catalog.hpp"
#include "storage/table/table_writer.hpp"

namespace sortie::engine {
namespace {

std::shared_ptr<const Table> open_for_loading(Session& session, std::string_view name,
                                              const Interrupt& interrupt) {
    session.transaction.require_not_failed();
    auto table = Catalog(session.transaction.start_writing(interrupt).current()).find_table(name);
    if (!table) fail(sqlstate::kUndefinedTable, "table \"{}\" does not exist", name);
    return table;
}

std::vector<Vector> vectors_for(const Table& table, Context& context) {
    std::vector<Vector> vectors;
    vectors.reserve(table.columns.size());
    for (const TableColumn& column : table.columns) vectors.emplace_back(column.type, context);
    return vectors;
}

}  // namespace

Loader::Loader(std::shared_ptr<Session> session, std::string_view table)
    : session_(std::move(session)),
      interrupt_(session_->cancels),
      table_(open_for_loading(*session_, table, interrupt_)),
      columns_(vectors_for(*table_, session_->instance->memory)),
      arena_(&session_->instance->memory, kArenaBlocks),
      writer_(columns_, arena_),
      batch_(table_->types(), session_->instance->memory),
      rows_(table_->types(), session_->instance->memory),
      owns_transaction_(!session_->transaction.in_block()) {
    writer_.start_batch();
    if (owns_transaction_) session_->transaction.begin(false);
    session_->transaction.count_appender(1);
    session_->is_lent_to_appender = owns_transaction_;
    transaction_serial_ = session_->transaction.serial();
}

Loader::~Loader() {
    if (is_in_its_transaction()) session_->transaction.abort();
    leave();
}

bool Loader::is_in_its_transaction() const {
    return transaction_serial_ != 0 && transaction_serial_ == session_->transaction.serial();
}

void Loader::leave() noexcept {
    if (transaction_serial_ == 0) return;
    if (owns_transaction_ && is_in_its_transaction()) session_->transaction.roll_back();
    if (owns_transaction_) session_->is_lent_to_appender = false;
    transaction_serial_ = 0;
}

template <class Work>
void Loader::attempt(const Work& work) {
    if (!is_in_its_transaction()) {
        fail(sqlstate::kObjectNotInPrerequisiteState,
             "the appender has finished or failed, or its transaction has ended");
    }
    session_->attempt([&] {
        try {
            session_->transaction.require_not_failed();
            work();
        } catch (...) {
            leave();
            throw;
        }
    });
}

void Loader::append_row(std::span<const Argument> values) {
    attempt([&] {
        writer_.append_row(values);
        if (writer_.is_full()) store_batch(false);
    });
}

std::uint64_t Loader::finish() {
    attempt([&] {
        store_batch(true);
        TransactionState& transaction = session_->transaction;
        StatementScope scope = session_->make_scope(interrupt_);
        refresh_statistics(table_->name, *transaction.writer(), scope);
        transaction.count_appender(-1);
        if (owns_transaction_) transaction.commit(interrupt_);
        leave();
    });
    return count_;
}

/// Statements between the batches may have given it an index, or dropped it.
std::shared_ptr<const Table> Loader::current_table() const {
    auto table = Catalog(*session_->transaction.peek()).find_table(table_->name);
    if (!table || (table != table_ && table->types() != table_->types()))
        fail(sqlstate::kUndefinedTable, "table \"{}\" was dropped while it had an appender", table_->name);
    return table;
}

void Loader::store_batch(bool is_last) {
    interrupt_.check();
    batch_.set_size(writer_.rows());
    for (std::size_t i = 0; i < columns_.size(); ++i) batch_.lend(i, columns_[i]);

    table_ = current_table();
    StatementScope scope = session_->make_scope(interrupt_);
    TableWriter table(session_->transaction.start_writing(interrupt_), *table_, scope.sealing());
    rows_.for_each_of(batch_, [&](RowPointer row, std::size_t) { table.insert(row); });
    table.finish(is_last ? count_ : 0);
    count_ += writer_.rows();
    writer_.start_batch();
}

}  // namespace sortie::engine
