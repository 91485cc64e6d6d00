#pragma once

// The whole C++ interface. Every failure is a sortie::Error, and objects may be destroyed in any order.

#include <filesystem>
#include <map>

#include "sortie/connection.hpp"

namespace sortie {

namespace engine {
class Instance;
}

struct Options {
    /// In bytes. 0 means a quarter of the memory that the machine, the cgroup and the process's limits allow.
    std::size_t memory_limit = 0;
    /// 0 means the cores available; 1 starts no worker.
    std::size_t threads = 0;
    /// Empty means $TMPDIR, or else /var/tmp, or /tmp if that cannot be written to.
    std::filesystem::path temp_directory = {};
    /// Several processes may have a file open if all of them only read it.
    bool read_only = false;
    /// If false, SQL can name no file to read or write, and cannot change temp_directory.
    bool file_access = true;
    /// Any setting, as SET takes it: {"work_mem", "4MB"}. Each connection starts with these.
    std::map<std::string, std::string> settings = {};
};

/// In bytes.
struct MemoryStatistics {
    std::size_t limit = 0;
    std::size_t used = 0;
    std::size_t peak = 0;
    /// The parts of `used` that are caches, and are given up when a query needs the room.
    /// The first holds pages of the file, and the descriptions of tables that were decoded from them.
    std::size_t buffer_pool = 0;
    std::size_t block_cache = 0;
};

// Names the release that last changed the layout of a C++ type. A program that was compiled before then fails
// to find a constructor, and so never hands the library a value that it would misread.
#define SORTIE_LAYOUTS __attribute__((abi_tag("v1_1")))

/// An open database. Thread-safe; copies share it. It closes when they, and all that came from them,
/// are gone. A child of fork() can only destroy what it inherits, but may open a Database of its own.
class SORTIE_API Database {
public:
    /// A temporary database, which needs a file only when it outgrows memory.
    SORTIE_LAYOUTS Database();
    SORTIE_LAYOUTS explicit Database(const Options& options);
    /// Creates the file if it is missing, unless read_only. An empty path means a temporary database, and so
    /// does ":memory:" unless there is a file of that name.
    SORTIE_LAYOUTS explicit Database(const std::filesystem::path& path, const Options& options = {});

    Connection connect();
    MemoryStatistics memory() const;

private:
    friend struct detail::Access;
    explicit Database(std::shared_ptr<engine::Instance> instance) : instance_(std::move(instance)) {}

    std::shared_ptr<engine::Instance> instance_;
};

/// Such as "1.1.0".
SORTIE_API std::string_view version() noexcept;

/// The length of the first statement with its semicolon, or nothing if no semicolon ends one yet.
SORTIE_API std::optional<std::size_t> first_statement_length(std::string_view sql);

/// The words of the SQL dialect, in lower case, for completion. The texts last for ever.
SORTIE_API std::vector<std::string_view> keywords();
/// The names of the built-in functions, for completion. The texts last for ever.
SORTIE_API std::vector<std::string_view> function_names();

}  // namespace sortie

#undef SORTIE_LAYOUTS
