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
    virtual std::optional<std::string_view> next_line(const std::string& prompt) = 0;
    virtual bool is_interactive() const { return false; }
    /// Empty unless it is a named file.
    virtual std::string path() const { return ""; }
    virtual std::size_t line_number() const { return 0; }
};

class FileLines final : public LineSource {
public:
    /// Standard input.
    FileLines() : file_(borrow_file(stdin)) {}
    explicit FileLines(const std::string& path) : file_(open_file(path, "r")), path_(path) {}
    FileLines(const FileLines&) = delete;
    ~FileLines() override;

    std::optional<std::string_view> next_line(const std::string& prompt) override;
    std::string path() const override { return path_; }
    std::size_t line_number() const override { return line_number_; }

private:
    File file_;
    std::string path_;
    std::size_t line_number_ = 0;
    char* line_ = nullptr;
    std::size_t capacity_ = 0;
};

class TextLines final : public LineSource {
public:
    explicit TextLines(std::string_view text) : rest_(text) {}
    std::optional<std::string_view> next_line(const std::string& prompt) override;

private:
    std::string_view rest_;
};

}  // namespace repl
