#include "session/session.hpp"

#include "storage/table/integrity.hpp"

namespace sortie::engine {

void Session::fail_attempt(bool in_transaction) {
    if (!in_transaction) rethrow_as_error();
    try {
        throw;
    } catch (const Error& error) {
        if (error.sqlstate() == sqlstate::kQueryCanceled && transaction.writer() != nullptr)
            transaction.writer()->hurry();
        transaction.abort();
        throw;
    } catch (...) {
        transaction.abort();
        rethrow_as_error();
    }
}

void Session::require_no_appender() const {
    if (!is_lent_to_appender) return;
    throw Error(sqlstate::kObjectInUse, "the connection is busy with an appender", {},
                "Finish the appender first, or make it inside a transaction.");
}

void Session::warn_of_misleading_name() {
    if (!instance->has_misleading_name || !handlers->notice || std::exchange(has_warned_of_name_, true))
        return;
    handlers->notify("WARNING",
                     "the database is the existing file \":memory:\", not a temporary one; "
                     "rename the file, or open it as \"./:memory:\"");
}

StatementScope Session::make_scope(const Interrupt& interrupt) {
    return {instance->memory,
            instance->files,
            instance->workers,
            handlers,
            interrupt,
            settings.query,
            SpillSpace(instance->files, instance->anchored(settings.spill)),
            {transaction.start_time()},
            open_results};
}

void Session::set(const std::string& name, const std::optional<std::string>& value) {
    settings.memory = instance->memory_settings();
    Settings changed = settings;
    if (name == "all" && !value) {
        changed = instance->defaults;
    } else {
        changed.set(name, value ? *value : instance->defaults.show(name));
    }
    if (changed.spill.directory != settings.spill.directory) {
        if (!instance->file_access) {
            fail(sqlstate::kInsufficientPrivilege,
                 "cannot change temp_directory: file access is switched off");
        }
        instance->file.set_directory(instance->anchored(changed.spill).directory);
    }
    if (changed.memory != settings.memory) instance->set_memory(changed.memory);
    settings = std::move(changed);
}

std::string Session::show(std::string_view name) {
    settings.memory = instance->memory_settings();
    return settings.show(name);
}

std::vector<std::string> Session::check_integrity(const Interrupt& interrupt) {
    std::vector<std::string> faults =
        engine::check_integrity(*transaction.snapshot(), instance->memory, interrupt);
    if (!faults.empty() || !instance->store.has_had_writer()) return faults;

    // Free space is the writer's to look at, and a reader waits for no writer.
    std::optional<WriteTransaction> borrowed;
    try {
        if (transaction.writer() == nullptr)
            borrowed.emplace(instance->store, std::chrono::milliseconds(0), interrupt);
    } catch (const Error& error) {
        if (error.sqlstate() == sqlstate::kLockNotAvailable) return faults;
        throw;
    }
    if (!is_free_space_sound(borrowed ? *borrowed : *transaction.writer(), instance->memory))
        faults.emplace_back("file: the free pages are not those that nothing reaches");
    return faults;
}

}  // namespace sortie::engine
