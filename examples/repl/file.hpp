#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <sortie/error.hpp>
#include <string>

namespace repl {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Throws sortie::Error.
inline File open_file(const std::string& path, const char* mode) {
    if (std::FILE* file = std::fopen(path.c_str(), mode)) return {file, std::fclose};
    throw sortie::Error("58P01", fmt::format("could not open file \"{}\": {}", path, std::strerror(errno)));
}

/// A standard stream, which stays open.
inline File borrow_file(std::FILE* stream) {
    return {stream, [](std::FILE*) { return 0; }};
}

}  // namespace repl
