#pragma once

// What this process may use: the machine's resources, or less if a cgroup or a resource limit says so.

#include <cstddef>
#include <filesystem>
#include <string>

namespace sortie::engine {

/// `root` holds proc and sys. Tests give one of their own.
std::size_t available_memory(const std::filesystem::path& root = "/");
std::size_t available_cores(const std::filesystem::path& root = "/");

std::string default_temp_directory();

}  // namespace sortie::engine
