#include "formats/scan_log.hpp"

#include <fmt/format.h>

#include <utility>

namespace sortie::engine {

void ScanLog::add(const std::string& topic, Note note) {
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = notes_.try_emplace(topic);
    Note& first = known->second;
    first.rows = note.rows += first.rows;
    if (is_new || std::tie(note.path, note.line) < std::tie(first.path, first.line)) first = std::move(note);
}

void ScanLog::tell(const NoticeHandler& notice) {
    std::multimap<std::uint64_t, std::string> by_line;
    for (const auto& [topic, note] : std::exchange(notes_, {})) {
        const std::string total = note.rows > 1 ? fmt::format(" ({} rows in all)", note.rows) : "";
        by_line.emplace(note.line, fmt::format("{}: {}{}", note.path, note.text, total));
    }
    for (const auto& [line, text] : by_line) notice(text);
}

}  // namespace sortie::engine
