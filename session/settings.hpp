#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "planner/plan/settings.hpp"
#include "storage/spill/spill_file.hpp"

namespace sortie::engine {

/// These belong to the database, not to a session or a transaction.
struct MemorySettings {
    std::size_t memory_limit = 0;
    std::size_t block_cache_limit = std::size_t{64} << 20;
    bool operator==(const MemorySettings&) const = default;
};

/// All that SET can change.
struct Settings {
    MemorySettings memory;
    QuerySettings query;
    SpillSettings spill;
    std::chrono::milliseconds statement_timeout{0};
    std::chrono::milliseconds busy_timeout{5000};
    bool synchronous_commit = true;
    /// The least that the host is told of.
    enum class Severity : std::uint8_t { kNotice, kWarning, kError };
    Severity client_min_messages = Severity::kNotice;

    /// These throw 42704 for an unknown name, and 22023 for a bad value. Names are in lower case.
    void set(std::string_view name, std::string_view value);
    std::string show(std::string_view name) const;

    /// In alphabetical order.
    static std::vector<std::string_view> names();
};

}  // namespace sortie::engine
