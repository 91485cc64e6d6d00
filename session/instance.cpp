#include "session/instance.hpp"

#include "session/machine.hpp"
#include "storage/catalog/catalog_store.hpp"
#include "types/ascii.hpp"

namespace sortie::engine {
namespace {

// What users of SQLite and DuckDB call a temporary database.
constexpr std::string_view kMemoryName = ":memory:";

Settings initial_settings(const Options& options) {
    const std::size_t limit = options.memory_limit != 0
                                  ? options.memory_limit
                                  : std::max(available_memory() / 4 / kMiB, std::size_t{8}) * kMiB;
    Settings settings;
    settings.set("memory_limit", std::to_string(limit) + "B");
    settings.set("threads", std::to_string(options.threads != 0 ? options.threads : available_cores()));
    settings.set("temp_directory", !options.temp_directory.empty() ? options.temp_directory.native()
                                                                   : default_temp_directory());
    for (const auto& [name, value] : options.settings) settings.set(to_lower(name), value);
    return settings;
}

std::filesystem::path working_directory() {
    std::error_code removed;
    return std::filesystem::current_path(removed);
}

bool is_file_named_memory(const std::filesystem::path& path) {
    std::error_code missing;
    return path == kMemoryName && std::filesystem::exists(path, missing);
}

}  // namespace

Instance::Instance(const std::filesystem::path& path, const Options& options, FileSystem& file_system)
    : files(file_system),
      read_only(options.read_only),
      file_access(options.file_access),
      defaults(initial_settings(options)),
      first_working_directory(working_directory()),
      has_misleading_name(is_file_named_memory(path)),
      budget(defaults.memory.memory_limit),
      blocks(budget, defaults.memory.block_cache_limit),
      memory(blocks),
      file(path.empty() || (path == kMemoryName && !has_misleading_name)
               ? PageFile(files, anchored(defaults.spill).directory)
               : PageFile(open_locked(files, path, read_only))),
      store(file, path.native(), memory, load_catalog),
      descriptions(store.snapshot()->names->cache()) {}

void Instance::set_memory(const MemorySettings& settings) {
    budget.set_limit(settings.memory_limit);
    blocks.set_limit(settings.block_cache_limit);
}

SpillSettings Instance::anchored(SpillSettings settings) const {
    if (!settings.directory.starts_with('/'))
        settings.directory = first_working_directory / settings.directory;
    return settings;
}

void Instance::require_other_file(const std::string& path) {
    if (file.is_reached_by(path)) {
        fail(sqlstate::kObjectInUse, "cannot write to \"{}\": it is the database's own file", path);
    }
}

}  // namespace sortie::engine
