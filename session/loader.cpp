#include "session/loader.hpp"

#include "executor/runtime/operator.hpp"
#include "planner/binder/stored_text.hpp"
#include "session/commands/row_checker.hpp"
#include "session/commands/statistics.hpp"
#include "storage/catalog/catalog.hpp"
#include "storage/table/table_writer.hpp"

namespace sortie::engine {
namespace {

std::shared_ptr<const Table> open_for_loading(Session& session, std::string_view name,
                                              const Interrupt& interrupt) {
    session.transaction.require_not_failed();
    auto table = session.temporary_catalog().find_table(name);
    if (!table) table = Catalog(session.transaction.start_writing(interrupt).current()).find_table(name);
    if (!table) fail(sqlstate::kUndefinedTable, "table \"{}\" does not exist", name);
    return table;
}

std::vector<Vector> vectors_for(const Table& table, Context& context) {
    std::vector<Vector> vectors;
    vectors.reserve(table.columns.size());
    for (const std::size_t i : table.visible_columns()) vectors.emplace_back(table.columns[i].type, context);
    return vectors;
}

}  // namespace

Loader::Loader(std::shared_ptr<Session> session, std::string_view table)
    : session_(std::move(session)),
      interrupt_(session_->cancels),
      table_(open_for_loading(*session_, table, interrupt_)),
      columns_(vectors_for(*table_, session_->instance->memory)),
      arena_(&session_->instance->memory, kArenaBlocks),
      writer_(columns_, arena_, session_->settings.query.zone),
      batch_(table_->types(), session_->instance->memory),

      owns_transaction_(!session_->transaction.in_block()) {
    bind_rules();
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
    if (is_in_its_transaction() && !owns_transaction_) session_->transaction.count_appender(-1);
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
        refresh_statistics(table_->name, transaction.writer_of(table_->is_temporary, interrupt_), scope);
        if (owns_transaction_) {
            transaction.count_appender(-1);
            transaction.commit(interrupt_);
        }
        leave();
    });
    return count_;
}

/// Statements between the batches may have given it an index, or changed it.
std::shared_ptr<const Table> Loader::current_table() const {
    auto table =
        (table_->is_temporary ? session_->temporary_catalog() : Catalog(*session_->transaction.peek()))
            .find_table(table_->name);
    if (!table || (table != table_ && (table->types() != table_->types() ||
                                       table->visible_columns() != table_->visible_columns())))
        fail(sqlstate::kUndefinedTable, "table \"{}\" was dropped or altered while it had an appender",
             table_->name);
    return table;
}

void Loader::bind_rules() {
    host_ = session_->host;
    PlanningMeter meter(session_->instance->budget, interrupt_);
    const std::shared_ptr<const Snapshot> seen = session_->transaction.peek();
    const Catalog catalog(*seen);
    rules_ = bind_row_rules(*table_, {.catalog = catalog,
                                      .memory = session_->instance->memory,
                                      .meter = meter,
                                      .functions = host_->functions(),
                                      .zone = session_->settings.query.zone});
}

void Loader::store_batch(bool is_last) {
    interrupt_.check();
    if (std::shared_ptr<const Table> now = current_table(); std::exchange(table_, now) != now) bind_rules();
    batch_.set_size(writer_.rows());
    for (std::size_t i = 0, visible = 0; i < table_->columns.size(); ++i)
        table_->columns[i].is_visible() ? batch_.lend(i, columns_[visible++])
                                        : batch_.fill(i).fill({}, writer_.rows());

    StatementScope scope = session_->make_scope(interrupt_);
    TransactionState& transaction = session_->transaction;
    TableWriter table(table_->is_temporary ? transaction.start_writing_temporary(interrupt_)
                                           : transaction.start_writing(interrupt_),
                      *table_, scope.sealing());
    if (writer_.rows() > 0)
        RowChecker(*table_, rules_.get(), scope).for_each(batch_, [&](RowPointer row, std::size_t) {
            table.insert(row);
        });
    table.finish(is_last ? count_ : 0);
    count_ += writer_.rows();
    writer_.start_batch();
}

}  // namespace sortie::engine
