#pragma once

#include "executor/runtime/worker_pool.hpp"
#include "session/settings.hpp"
#include "sortie/sortie.hpp"
#include "storage/io/process_bound.hpp"
#include "storage/pager/store.hpp"

namespace sortie::engine {

class DescriptionCache;

/// One open database: what its sessions share. Thread-safe.
class Instance : public ProcessBound {
public:
    /// An empty path means a temporary database, and so does ":memory:" unless there is such a file.
    Instance(const std::filesystem::path& path, const Options& options, FileSystem& file_system);

    MemorySettings memory_settings() const { return {budget.limit(), blocks.limit()}; }
    void set_memory(const MemorySettings& settings);
    /// Throws 55006 if writing to `path` would replace the database's own file.
    void require_other_file(const std::string& path);
    /// A relative directory starts from where the host was when it opened the database.
    SpillSettings anchored(SpillSettings settings) const;
    void close_inherited() noexcept { file.close_inherited(); }

    FileSystem& files;
    const bool read_only;
    const bool file_access;
    /// What a session starts with, and RESET returns to.
    const Settings defaults;
    const std::filesystem::path first_working_directory;
    /// Whether the path was ":memory:", and there was a file of that name.
    const bool has_misleading_name;

    Budget budget;
    BlockCache blocks;
    Context memory;
    PageFile file;
    Store store;
    DescriptionCache& descriptions;
    /// Of every session's PlanCache.
    std::atomic<std::size_t> kept_plan_bytes = 0;
    WorkerPool workers;
};

}  // namespace sortie::engine
