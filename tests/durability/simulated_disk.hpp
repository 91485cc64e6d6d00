#pragma once

// A file system in memory that can fail any call, and that remembers what a power cut could leave.

#include <map>
#include <mutex>
#include <random>

#include "session/host/access.hpp"
#include "session/instance.hpp"

namespace sortie::testing {

/// Its files may be used from any thread. Its members may be looked at only between statements.
class SimulatedDisk final : public engine::FileSystem {
public:
    /// A step in the history of the database's file.
    struct Event {
        enum class Kind : std::uint8_t { kWrite, kResize, kSync } kind;
        std::uint64_t offset = 0;
        std::string bytes = {};
    };

    explicit SimulatedDisk(std::string database = {}) : initial_(database) {
        files[kDatabase] = std::move(database);
    }

    std::unique_ptr<engine::File> open(const std::string& path, engine::OpenMode mode) override;
    std::unique_ptr<engine::Ring> open_ring(unsigned entries) override;

    Database open_database(Options options = {});

    /// The database's file after a power cut that came after `events` steps of its history. Each write
    /// since the last sync is lost, whole or torn, and they land in any order.
    std::string after_power_cut(std::size_t events, std::mt19937& random) const;
    /// The same if only the process was killed, so that every write lands.
    std::string after_kill(std::size_t events) const;

    static constexpr const char* kDatabase = "db";
    std::map<std::string, std::string> files;
    std::vector<Event> history;

    /// Counts the calls that can fail. Those from `first_failing` to `last_failing` do.
    std::size_t calls = 0;
    std::size_t first_failing = SIZE_MAX;
    std::size_t last_failing = SIZE_MAX;
    bool has_failed_a_sync = false;
    /// For all files together.
    std::size_t capacity = SIZE_MAX;
    std::size_t longest_transfer = SIZE_MAX;
    bool refuses_rings = false;

    /// Temporary files, and replacements that are not yet published.
    std::size_t unnamed_files() const { return unnamed_.size(); }
    std::size_t most_unnamed_files = 0;
    std::size_t most_bytes = 0;

private:
    class SimulatedFile;
    class SimulatedRing;

    void count_call(std::string_view action);
    std::size_t bytes_used() const;

    std::recursive_mutex mutex_;
    std::string initial_;
    /// By descriptor.
    std::map<int, std::string> unnamed_;
    std::map<int, SimulatedFile*> open_files_;
    int last_descriptor_ = 0;
};

}  // namespace sortie::testing
