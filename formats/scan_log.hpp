#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>

namespace sortie::engine {

using NoticeHandler = std::function<void(const std::string&)>;

/// What a scan has skipped or guessed. Workers add to it, and the statement's thread tells the user. Of each
/// topic it keeps only the first note, by path and then by line, so ten thousand files make one notice.
class ScanLog {
public:
    struct Note {
        std::string path;
        std::uint64_t line = 0;
        std::string text;
        /// For a topic whose rows are counted.
        std::uint64_t rows = 0;
    };

    explicit ScanLog(std::function<void()> on_doubt) : on_doubt_(std::move(on_doubt)) {}

    /// Says that the sample has misled about a type. Thread-safe.
    void doubt_types() const { on_doubt_(); }
    /// Thread-safe.
    void add(const std::string& topic, Note note);
    /// Passes on the notes, and forgets them.
    void tell(const NoticeHandler& notice);

private:
    std::function<void()> on_doubt_;
    std::mutex mutex_;
    std::map<std::string, Note> notes_;
};

}  // namespace sortie::engine
