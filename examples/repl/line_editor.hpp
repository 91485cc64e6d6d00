#pragma once

#include <sortie/sortie.hpp>
#include <string>
#include <vector>

#include "examples/repl/line_source.hpp"

namespace repl {

/// The terminal, with editing, history and completion. libedit's state is global: make only one.
class LineEditor final : public LineSource {
public:
    LineEditor(sortie::Connection& connection, std::vector<std::string> commands);
    LineEditor(const LineEditor&) = delete;
    ~LineEditor() override;

    bool is_interactive() const override { return true; }
    /// The last line has completed a statement or command.
    void end_entry();

private:
    std::optional<std::string_view> read_line(const std::string& prompt) override;
    static char** complete(const char* word, int start, int end);
    /// Of the files that the statement so far names after FROM or JOIN.
    std::vector<std::string> file_columns() const;
    std::vector<std::string> completions(std::string_view before, std::string_view word) const;

    sortie::Connection& connection_;
    std::vector<std::string> commands_;
    std::string history_path_;
    std::string line_;
    /// The lines of one statement are one entry in the history.
    std::string entry_;
};

}  // namespace repl
