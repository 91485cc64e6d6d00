#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "executor/runtime/resources.hpp"
#include "storage/spill/spill_file.hpp"

namespace sortie::engine {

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
    bool instrument = false;

    SealingMeans sealing();
    Resources resources(const Snapshot& snapshot) {
        return {memory,     snapshot,    spill,
                workers,    interrupt,   settings,
                parameters, environment, handlers->progress ? &handlers->progress : nullptr,
                instrument, open_results};
    }
};

}  // namespace sortie::engine
