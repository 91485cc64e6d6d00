#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "examples/repl/file.hpp"

namespace repl {

/// Where the shell's input comes from: a file, an argument or the terminal.
class LineSource {
public:
    virtual ~LineSource() = default;

    /// With its line feed, if it has one. It lasts until the next call. Nothing at the end.
    std::optional<std::string_view> next_line(const std::string& prompt);
    /// The same, but the line that closes the data of a COPY is an end too.
    std::optional<std::string_view> next_copy_line();
    /// The next lines are data that no COPY will read, and must not be taken for statements.
    /// They are passed over when a line is next wanted, so that nothing waits for them in vain.
    void skip_copy_data() { ++data_to_skip_; }

    virtual bool is_interactive() const { return false; }
    /// Empty unless it is a named file.
    virtual std::string path() const { return ""; }
    virtual std::size_t line_number() const { return 0; }

private:
    virtual std::optional<std::string_view> read_line(const std::string& prompt) = 0;

    std::size_t data_to_skip_ = 0;
};

class FileLines final : public LineSource {
public:
    /// Standard input.
    FileLines();
    explicit FileLines(const std::string& path);

    std::string path() const override { return file_.path(); }
    std::size_t line_number() const override { return line_number_; }

private:
    std::optional<std::string_view> read_line(const std::string& prompt) override;
    bool read_more();

    File file_;
    std::size_t line_number_ = 0;
    std::string buffer_;
    /// Where the next line starts in the buffer.
    std::size_t start_ = 0;
};

class TextLines final : public LineSource {
public:
    explicit TextLines(std::string_view text) : rest_(text) {}

private:
    std::optional<std::string_view> read_line(const std::string& prompt) override;

    std::string_view rest_;
};

}  // namespace repl
