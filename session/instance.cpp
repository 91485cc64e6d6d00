#include "session/instance.hpp"

#include "session/machine.hpp"
#include "storage/catalog/catalog_store.hpp"
#include "types/ascii.hpp"

namespace sortie::engine {
namespace {

Settings initial_settings(const Options& options) {
    const char* tmpdir = secure_getenv("TMPDIR");
    const std::size_t limit = options.memory_limit != 0
                                  ? options.memory_limit
                                  : std::max(available_memory() / 4 / kMiB, std::size_t{8}) * kMiB;
    Settings settings;
    settings.set("memory_limit", std::to_string(limit) + "B");
    settings.set("threads", std::to_string(options.threads != 0 ? options.threads : available_cores()));
    settings.set("temp_directory", !options.temp_directory.empty()        ? options.temp_directory.native()
                                   : tmpdir != nullptr && *tmpdir != '\0' ? tmpdir
                                                                          : "/tmp");
    for (const auto& [name, value] : options.settings) settings.set(to_lower(name), value);
    return settings;
}

/// So that it still names the file after the host changes its working directory.
std::filesystem::path anchored(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::absolute(path, ignored);
}

}  // namespace

Instance::Instance(const std::filesystem::path& path, const Options& options, FileSystem& file_system)
    : files(file_system),
      read_only(options.read_only),
      file_access(options.file_access),
      defaults(initial_settings(options)),
      location(anchored(path)),
      budget(defaults.memory.memory_limit),
      blocks(budget, defaults.memory.block_cache_limit),
      memory(blocks),
      file(path.empty() ? PageFile(files, defaults.spill.directory)
                        : PageFile(open_locked(files, path, read_only))),
      store(file, path.native(), memory, load_catalog) {}

void Instance::set_memory(const MemorySettings& settings) {
    budget.set_limit(settings.memory_limit);
    blocks.set_limit(settings.block_cache_limit);
}

void Instance::require_other_file(const std::string& path) const {
    std::error_code missing;
    if (std::filesystem::equivalent(path, location, missing)) {
        fail(sqlstate::kObjectInUse, "cannot write to \"{}\": it is the database's own file", path);
    }
}

}  // namespace sortie::engine
