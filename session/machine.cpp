#include "session/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "memory/mapping.hpp"

namespace sortie::engine {
namespace {

/// The least that `file` gives in our cgroup and those above it. Where it holds two numbers, such as a
/// quota and its period, their ratio counts.
double cgroup_limit(const char* file) {
    std::filesystem::path group = "/";
    std::ifstream membership("/proc/self/cgroup");
    for (std::string line; std::getline(membership, line);) {
        if (line.starts_with("0::/")) group = line.substr(3);
    }
    double least = std::numeric_limits<double>::infinity();
    for (;; group = group.parent_path()) {
        std::ifstream numbers("/sys/fs/cgroup" / group.relative_path() / file);
        numbers.imbue(std::locale::classic());
        double limit = 0;
        double period = 0;
        if (numbers >> limit) least = std::min(least, numbers >> period ? limit / period : limit);
        if (!group.has_relative_path()) return least;
    }
}

}  // namespace

std::size_t available_memory() {
    const auto installed = static_cast<double>(physical_memory());
    return static_cast<std::size_t>(
        std::min({installed, cgroup_limit("memory.max"), cgroup_limit("memory/memory.limit_in_bytes")}));
}

std::size_t available_cores() {
    cpu_set_t allowed;
    const long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                           : sysconf(_SC_NPROCESSORS_ONLN);
    return static_cast<std::size_t>(
        std::max(std::min(static_cast<double>(cores), std::ceil(cgroup_limit("cpu.max"))), 1.0));
}

}  // namespace sortie::engine
