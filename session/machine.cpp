#include "session/machine.hpp"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <sstream>
#include <vector>

#include "memory/mapping.hpp"
#include "storage/io/file_descriptor.hpp"

namespace sortie::engine {
namespace {

using std::filesystem::path;

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

/// Empty if it cannot be read.
std::string read_small_file(const path& name) {
    const FileDescriptor file = FileDescriptor::open(name, O_RDONLY);
    std::string text;
    std::array<char, 4096> piece;
    for (ssize_t count = 0; file && (count = read(file.number(), piece.data(), piece.size())) > 0;)
        text.append(piece.data(), static_cast<std::size_t>(count));
    return text;
}

/// The number that the text starts with, or where it has two, such as a quota and its period, their ratio.
/// Version 1 writes -1 for no limit, and version 2 "max".
double limit_in(const std::string& text) {
    std::istringstream numbers(text);
    numbers.imbue(std::locale::classic());
    double limit = 0;
    double period = 0;
    if (!(numbers >> limit) || limit < 0) return kUnlimited;
    return numbers >> period ? limit / period : limit;
}

/// The folders of our cgroup and of those above it. `controller` is version 1's, or empty for version 2.
std::vector<path> cgroup_folders(const path& root, const std::string& controller) {
    path group;
    std::istringstream membership(read_small_file(root / "proc/self/cgroup"));
    for (std::string id, controllers, name; std::getline(membership, id, ':') &&
                                            std::getline(membership, controllers, ':') &&
                                            std::getline(membership, name);) {
        if (("," + controllers + ",").find("," + controller + ",") != std::string::npos)
            group = path(name).relative_path();
    }
    // A container may see the path from the host's root, and have only its own part of the tree mounted.
    std::vector<path> folders{root / "sys/fs/cgroup" / controller};
    std::error_code missing;
    for (const path& part : group) {
        if (part != ".." && is_directory(folders.back() / part, missing))
            folders.push_back(folders.back() / part);
    }
    return folders;
}

}  // namespace

std::size_t available_memory(const path& root) {
    auto least = static_cast<double>(mappable_memory());
    const auto consider = [&](const path& file) { least = std::min(least, limit_in(read_small_file(file))); };
    for (const path& folder : cgroup_folders(root, "memory")) consider(folder / "memory.limit_in_bytes");
    for (const path& folder : cgroup_folders(root, "")) {
        consider(folder / "memory.max");
        consider(folder / "memory.high");  // past it, the kernel slows the process to a crawl
    }
    return static_cast<std::size_t>(least);
}

std::size_t available_cores(const path& root) {
    cpu_set_t allowed;
    auto least = static_cast<double>(sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                         ? CPU_COUNT(&allowed)
                                         : sysconf(_SC_NPROCESSORS_ONLN));
    for (const path& folder : cgroup_folders(root, "cpu")) {
        least = std::min(least, limit_in(read_small_file(folder / "cpu.cfs_quota_us") +
                                         read_small_file(folder / "cpu.cfs_period_us")));
    }
    for (const path& folder : cgroup_folders(root, ""))
        least = std::min(least, limit_in(read_small_file(folder / "cpu.max")));
    return static_cast<std::size_t>(std::max(std::ceil(least), 1.0));
}

std::string default_temp_directory() {
    if (const char* chosen = secure_getenv("TMPDIR"); chosen != nullptr && *chosen != '\0') return chosen;
    // /tmp is often a tmpfs, where a spill would spend the memory that it is meant to save.
    return faccessat(AT_FDCWD, "/var/tmp", W_OK | X_OK, AT_EACCESS) == 0 ? "/var/tmp" : "/tmp";
}

}  // namespace sortie::engine
