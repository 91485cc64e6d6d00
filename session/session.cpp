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
            audible_handlers(),
            interrupt,
            settings.query,
            SpillSpace(instance->files, instance->anchored(settings.spill)),
            {transaction.start_time(), settings.query.zone, &functions},
            open_results};
}

Catalog Session::temporary_catalog() const {
    const Snapshot* temporary = transaction.peek_temporary();
    return temporary != nullptr ? Catalog(*temporary) : Catalog();
}

std::shared_ptr<const Handlers> Session::audible_handlers() const {
    const Settings::Severity least = settings.client_min_messages;
    if (least == Settings::Severity::kNotice) return handlers;
    // The others are called through the originals, which may have state.
    const auto quiet = std::make_shared<Handlers>();
    if (handlers->progress) quiet->progress = std::cref(handlers->progress);
    if (handlers->copy_input) quiet->copy_input = std::cref(handlers->copy_input);
    if (handlers->copy_output) quiet->copy_output = std::cref(handlers->copy_output);
    quiet->notice = [all = handlers, least](std::string_view severity, std::string_view message) {
        if (least == Settings::Severity::kWarning && severity == "WARNING") all->notify(severity, message);
    };
    return quiet;
}

void Session::set(const std::string& name, const std::optional<std::string>& value, bool is_local) {
    const auto with_change = [&](Settings own) {
        if (name == "all" && !value) return instance->defaults;
        own.set(name, value ? *value : instance->defaults.show(name));
        return own;
    };
    settings.memory = instance->memory_settings();
    Settings changed = with_change(settings);
    if (is_local && changed.memory != settings.memory)
        fail(sqlstate::kFeatureNotSupported,
             "SET LOCAL is not supported for {}, which belongs to the database", name);
    if (is_local && !transaction.in_block())
        return audible_handlers()->notify("WARNING", "SET LOCAL can only be used in transaction blocks");
    if (Settings* kept = transaction.settings_to_keep(is_local); kept != nullptr && !is_local)
        *kept = with_change(*kept);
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
    if (const std::shared_ptr<const Snapshot> temporary = transaction.temporary_snapshot())
        std::ranges::move(engine::check_integrity(*temporary, instance->memory, interrupt),
                          std::back_inserter(faults));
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
