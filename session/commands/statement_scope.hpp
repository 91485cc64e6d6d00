#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "executor/expr/environment.hpp"
#include "executor/runtime/resources.hpp"
#include "storage/spill/spill_file.hpp"

namespace sortie::engine {

class StatementFiles;
struct SealingMeans;

/// The host's callbacks. Any may be empty. They are called only on the thread that runs the statement.
struct Handlers {
    std::function<void(double)> progress;
    std::function<void(std::string_view severity, std::string_view message)> notice;
    std::function<std::size_t(std::span<char>)> copy_input;
    std::function<void(std::string_view)> copy_output;

    void notify(std::string_view severity, std::string_view message) const {
        if (notice) notice(severity, message);
    }
};

/// What one run of a statement works with. Its settings are copies, so a later SET does not reach it.
struct StatementScope {
    Context& memory;
    FileSystem& files;
    WorkerPool& workers;
    std::shared_ptr<const Handlers> handlers;
    Interrupt interrupt;
    QuerySettings settings;
    SpillSpace spill;
    CallEnvironment environment = {};
    std::size_t open_results = 0;
    std::vector<Value> parameters = {};
    /// For EXPLAIN ANALYZE.
    Instruments instruments = Instruments::kNone;

    /// What its query reads: the database, and any temporary tables.
    std::shared_ptr<const Snapshot> snapshot = nullptr;
    std::shared_ptr<const Snapshot> temporary = nullptr;

    /// Not null while the statement can still start again with wider types for its files.
    StatementFiles* sampled_files = nullptr;

    /// Call before a row goes where it cannot be taken back. Throws if the statement should start again
    /// instead.
    void keep_sampled_types();
    SealingMeans sealing();
    Resources resources() { return resources_in(*snapshot, temporary ? *temporary : *snapshot); }
    Resources resources_in(const Snapshot& lasting, const Snapshot& of_session) {
        return {memory,      lasting,
                of_session,  spill,
                workers,     interrupt,
                settings,    parameters,
                environment, handlers->progress ? &handlers->progress : nullptr,
                instruments, open_results};
    }
    /// For expressions that have no subquery.
    Environment environment_of(const ColumnList& columns) {
        return {columns, parameters, environment, memory, interrupt};
    }
};

}  // namespace sortie::engine
