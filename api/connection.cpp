#include "api/arrow/stream_source.hpp"
#include "api/table_listing.hpp"
#include "session/host/access.hpp"
#include "session/host/table_source.hpp"
#include "session/loader.hpp"
#include "session/partition_check.hpp"
#include "session/prepared.hpp"
#include "types/failure.hpp"

namespace sortie {
namespace {

using detail::Access;
using engine::alive;

/// For a call that is, or stands for, a statement. `work` takes the Interrupt that a cancel would fire.
template <class Work>
auto as_statement(engine::Session& session, const Work& work) {
    const engine::Interrupt interrupt(session.cancels);
    session.require_no_appender();
    return session.attempt([&] { return work(interrupt); });
}

template <class Handler>
void set_handler(engine::Session& session, Handler engine::Handlers::*which, Handler handler) {
    engine::with_errors_only([&] {
        auto changed = std::make_shared<engine::Handlers>(*session.handlers);
        (*changed).*which = std::move(handler);
        session.handlers = std::move(changed);
    });
}

}  // namespace

Result Statement::run(std::span<const Argument> values) {
    return as_statement(alive(prepared_)->session(), [&](const engine::Interrupt& interrupt) {
        return Access::wrap<Result>(prepared_->run(values, interrupt));
    });
}

std::size_t Statement::parameter_count() const { return alive(prepared_)->parameter_count(); }

std::vector<Column> Statement::columns() {
    engine::Session& session = alive(prepared_)->session();
    return session.attempt([&] { return prepared_->describe(engine::Interrupt(session.cancels)); }, false);
}

Transaction::Transaction(std::shared_ptr<engine::Session> session)
    : session_(std::move(session)), serial_(session_->transaction.serial()) {}

Transaction::~Transaction() { rollback(); }

void Transaction::commit() {
    engine::TransactionState& transaction = alive(session_)->transaction;
    if (transaction.serial() != serial_)
        throw Error(engine::sqlstate::kNoActiveSqlTransaction, "the transaction has already ended");
    as_statement(*session_, [&](const engine::Interrupt& interrupt) {
        const bool has_failed = transaction.has_failed();
        transaction.commit(interrupt);
        if (has_failed)
            throw Error(engine::sqlstate::kInFailedSqlTransaction,
                        "the transaction was rolled back, because a statement in it failed");
    });
}

void Transaction::rollback() noexcept {
    if (session_ && !session_->is_inherited() && session_->transaction.serial() == serial_)
        session_->transaction.roll_back();
}

Appender::Appender(std::unique_ptr<engine::Loader> loader) : loader_(std::move(loader)) {}
Appender::Appender(Appender&&) noexcept = default;
Appender::~Appender() { engine::dispose(loader_.release()); }

void Appender::append_row(std::span<const Argument> values) { alive(loader_)->append_row(values); }
std::uint64_t Appender::finish() { return alive(loader_)->finish(); }

Connection::Connection(std::shared_ptr<engine::Session> session) : session_(std::move(session)) {}
Connection::Connection(Connection&&) noexcept = default;

Connection& Connection::operator=(Connection&& other) noexcept {
    Connection replaced(std::move(other));
    session_.swap(replaced.session_);
    return *this;
}

Connection::~Connection() {
    if (session_) session_->close();
}

Result Connection::run(std::string_view sql, std::span<const Argument> values) {
    return as_statement(*alive(session_), [&](const engine::Interrupt& interrupt) {
        const engine::Interrupt timed = interrupt.with_timeout(session_->settings.statement_timeout);
        engine::Prepared prepared(session_, engine::parse_single(sql, session_->instance->budget, timed));
        return Access::wrap<Result>(prepared.run(values, timed));
    });
}

std::uint64_t Connection::execute(std::string_view sql) {
    // One for the whole script, so that a cancel between two statements is not lost.
    const engine::Interrupt interrupt(alive(session_)->cancels);
    std::uint64_t count = 0;
    for (std::size_t offset = 0; offset < sql.size();) {
        std::unique_ptr<engine::Cursor> cursor = as_statement(*session_, [&](const engine::Interrupt&) {
            const engine::Interrupt timed = interrupt.with_timeout(session_->settings.statement_timeout);
            auto parsed = engine::parse_next(sql, offset, session_->instance->budget, timed);
            return parsed ? engine::Prepared(session_, std::move(parsed)).run({}, timed) : nullptr;
        });
        if (cursor) count = Access::wrap<Result>(std::move(cursor)).finish();
    }
    return count;
}

Statement Connection::prepare(std::string_view sql) {
    return as_statement(*alive(session_), [&](const engine::Interrupt& interrupt) {
        const engine::Interrupt timed = interrupt.with_timeout(session_->settings.statement_timeout);
        return Access::wrap<Statement>(engine::make_handle<engine::Prepared>(session_, sql, timed));
    });
}

Transaction Connection::transaction() {
    alive(session_);
    if (in_transaction())
        throw Error(engine::sqlstate::kActiveSqlTransaction, "there is already a transaction in progress");
    as_statement(*alive(session_), [&](const engine::Interrupt&) { session_->transaction.begin(false); });
    return Access::wrap<Transaction>(session_);
}

Transaction Connection::immediate_transaction() {
    Transaction begun = transaction();
    as_statement(*session_,
                 [&](const engine::Interrupt& interrupt) { session_->transaction.start_writing(interrupt); });
    return begun;
}

bool Connection::in_transaction() const noexcept {
    return session_ && session_->transaction.in_block() && !session_->is_lent_to_appender;
}

Appender Connection::appender(std::string_view table) {
    return as_statement(*alive(session_), [&](const engine::Interrupt&) {
        return Access::wrap<Appender>(std::make_unique<engine::Loader>(session_, table));
    });
}

void Connection::cancel() noexcept {
    if (session_) ++session_->cancels;
}

void Connection::on_progress(std::function<void(double)> handler) {
    set_handler(*alive(session_), &engine::Handlers::progress, std::move(handler));
}

void Connection::on_notice(std::function<void(std::string_view, std::string_view)> handler) {
    set_handler(*alive(session_), &engine::Handlers::notice, std::move(handler));
}

void Connection::on_copy_input(std::function<std::size_t(std::span<char>)> read) {
    set_handler(*alive(session_), &engine::Handlers::copy_input, std::move(read));
}

void Connection::on_copy_output(std::function<void(std::string_view)> write) {
    set_handler(*alive(session_), &engine::Handlers::copy_output, std::move(write));
}

void Connection::create_function(std::string_view name, ScalarFunction function) {
    alive(session_)->change_host(
        [&](engine::HostObjects& host) { host.add_function(name, std::move(function)); });
}

void Connection::create_aggregate(std::string_view name, AggregateFunction function) {
    alive(session_)->change_host(
        [&](engine::HostObjects& host) { host.add_aggregate(name, std::move(function)); });
}

void Connection::create_source(std::string_view name, TableSource source) {
    alive(session_)->change_host([&](engine::HostObjects& host) {
        host.add_source(name, engine::to_row_source(name, std::move(source)));
    });
}

void Connection::create_arrow_source(std::string_view name, ArrowSource source) {
    alive(session_)->change_host([&](engine::HostObjects& host) {
        host.add_source(name, engine::to_row_source(name, std::move(source)));
    });
}

void Connection::drop_source(std::string_view name) {
    alive(session_)->change_host([&](engine::HostObjects& host) { host.drop_source(name); });
}

void Connection::require_partitionable(std::string_view sql, std::string_view source,
                                       const std::vector<std::string>& keys) {
    engine::Session& session = *alive(session_);
    session.attempt([&] { engine::check_partitioning(sql, source, keys, session); }, false);
}

std::vector<TableInfo> Connection::tables() {
    engine::Session& session = *alive(session_);
    return session.attempt(
        [&] {
            const engine::Snapshot* temporary = session.transaction.peek_temporary();
            return engine::list_tables(*session.transaction.peek(), temporary != nullptr
                                                                        ? engine::list_tables(*temporary)
                                                                        : std::vector<TableInfo>());
        },
        false);
}

std::vector<std::string> Connection::check_integrity() {
    return as_statement(*alive(session_), [&](const engine::Interrupt& interrupt) {
        session_->transaction.require_not_failed();
        return session_->check_integrity(interrupt);
    });
}

}  // namespace sortie
