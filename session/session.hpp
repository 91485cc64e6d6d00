#pragma once

#include "session/commands/statement_scope.hpp"
#include "session/host/handles.hpp"
#include "session/host/host_objects.hpp"
#include "session/plan_cache.hpp"
#include "session/session_functions.hpp"
#include "session/transaction_state.hpp"

namespace sortie::engine {

/// What PREPARE keeps.
struct NamedStatement {
    ParsedStatement parsed;
    std::vector<Type> parameter_types;
    std::shared_ptr<const CompiledStatement> plan = nullptr;
};

/// What stands behind a Connection. Everything made from it keeps it, and so the database, alive.
class Session : public ProcessBound {
public:
    explicit Session(std::shared_ptr<Instance> opened)
        : instance(std::move(opened)),
          settings(instance->defaults),
          transaction(*instance, settings),
          plans(*instance) {}

    /// Does the work of one call of the host's. A failure becomes an Error, and aborts the transaction
    /// if `in_transaction` says that the work was part of it.
    template <class Work>
    auto attempt(const Work& work, bool in_transaction = true) -> decltype(work()) {
        const Entry entry(*this);
        try {
            return work();
        } catch (...) {
            fail_attempt(in_transaction);
        }
    }
    /// Throws 55006 while an appender outside a transaction has the session to itself.
    void require_no_appender() const;

    /// Tells the host, once it listens, that its database is not the temporary one that it may expect.
    void warn_of_misleading_name();

    StatementScope make_scope(const Interrupt& interrupt);
    template <class Change>
    void change_host(const Change& change) {
        require_own_process();
        with_errors_only([&] {
            auto changed = std::make_shared<HostObjects>(*host);
            change(*changed);
            host = std::move(changed);
        });
    }
    /// When the Connection goes. What it made can still be used.
    void close() noexcept { is_inherited() ? close_inherited() : transaction.roll_back(); }
    void close_inherited() noexcept {
        instance->close_inherited();
        transaction.close_inherited();
    }

    /// No value means RESET.
    void set(const std::string& name, const std::optional<std::string>& value, bool is_local = false);
    std::string show(std::string_view name);

    /// Good until the next write.
    Catalog temporary_catalog() const;
    /// The host's, less the notices that it does not want.
    std::shared_ptr<const Handlers> audible_handlers() const;

    std::vector<std::string> check_integrity(const Interrupt& interrupt);

    const std::shared_ptr<Instance> instance;
    CancelCount cancels = 0;
    Settings settings;
    TransactionState transaction;
    PlanCache plans;
    std::map<std::string, NamedStatement> named_statements;
    SessionFunctions functions{*this};
    /// These two are replaced, never changed, because running statements point into them.
    std::shared_ptr<const Handlers> handlers = std::make_shared<Handlers>();
    std::shared_ptr<const HostObjects> host = std::make_shared<HostObjects>();
    bool is_lent_to_appender = false;
    /// Those whose rows have not been read to the end.
    std::size_t open_results = 0;

private:
    /// Refuses a call that comes from inside another, through one of the host's callbacks.
    class Entry {
    public:
        explicit Entry(Session& session) : session_(session) {
            if (std::exchange(session.is_entered_, true))
                fail(sqlstate::kObjectInUse, "a callback cannot use the connection that is calling it");
        }
        ~Entry() { session_.is_entered_ = false; }

    private:
        Session& session_;
    };

    [[noreturn]] void fail_attempt(bool in_transaction);

    bool is_entered_ = false;
    bool has_warned_of_name_ = false;
};

}  // namespace sortie::engine
