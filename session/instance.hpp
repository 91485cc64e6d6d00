#pragma once

#include "executor/runtime/worker_pool.hpp"
#include "session/settings.hpp"
#include "sortie/sortie.hpp"
#include "storage/pager/store.hpp"

namespace sortie::engine {

/// One open database: what its sessions share. Thread-safe.
class Instance {
public:
    /// An empty path means a temporary database.
    Instance(const std::filesystem::path& path, const Options& options, FileSystem& file_system);

    MemorySettings memory_settings() const { return {budget.limit(), blocks.limit()}; }
    void set_memory(const MemorySettings& settings);
    /// Throws 55006 if writing to `path` would replace the database's own file.
    void require_other_file(const std::string& path) const;

    FileSystem& files;
    const bool read_only;
    const bool file_access;
    /// What a session starts with, and RESET returns to.
    const Settings defaults;
    const std::filesystem::path location;

    Budget budget;
    BlockCache blocks;
    Context memory;
    PageFile file;
    Store store;
    WorkerPool workers;
};

}  // namespace sortie::engine
