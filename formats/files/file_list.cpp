#include "formats/files/file_list.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "storage/io/file.hpp"

namespace sortie::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBytesPerListedPath =
    3 * sizeof(std::string);  // the list doubles, and malloc adds some

bool has_wildcard(std::string_view text) { return text.find_first_of("*?[") != std::string_view::npos; }

/// glob(3) has no **, and cannot be cancelled.
struct GlobWalk {
    FileList& list;
    const Interrupt& interrupt;
    std::vector<fs::path> parts;

    /// Adds what the parts from `next` on match below `place`.
    void match(const fs::path& place, std::size_t next) const {
        std::error_code error;
        if (next == parts.size()) {
            if (!fs::is_regular_file(place, error)) return;
            list.memory.grow(place.native().size() + kBytesPerListedPath);
            return list.paths.push_back(place);
        }
        const fs::path& part = parts[next];
        if (!has_wildcard(part.native()) || fs::exists(place / part, error))
            return match(place / part, next + 1);
        const bool is_deep = part == "**";
        if (is_deep && next + 1 < parts.size()) match(place, next + 1);

        for (fs::directory_iterator entry(place.empty() ? "." : place, error), end; entry != end;
             entry.increment(error)) {
            interrupt.check();
            const fs::path name = entry->path().filename();
            if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) != 0) continue;
            if (!is_deep || next + 1 == parts.size()) match(place / name, next + 1);
            // Not through links, which may form a circle.
            if (is_deep && !entry->is_symlink(error) && entry->is_directory(error)) match(place / name, next);
        }
        if (error && error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
            fail_io(error.value(), "list directory", place.native());
    }
};

}  // namespace

FileList::FileList(const std::vector<std::string>& patterns, Budget& budget, const Interrupt& interrupt)
    : memory(budget) {
    for (const std::string& pattern : patterns) {
        if (std::error_code error; !has_wildcard(pattern) || fs::exists(pattern, error)) {
            paths.push_back(pattern);
            continue;
        }
        has_glob = true;
        const std::ptrdiff_t first = std::ssize(paths);
        const fs::path whole(pattern);
        GlobWalk{*this, interrupt, {whole.begin(), whole.end()}}.match({}, 0);
        if (std::ssize(paths) == first) fail(sqlstate::kUndefinedFile, "no file matches \"{}\"", pattern);
        std::sort(paths.begin() + first, paths.end());
        paths.erase(std::unique(paths.begin() + first, paths.end()), paths.end());
    }
}

}  // namespace sortie::engine
