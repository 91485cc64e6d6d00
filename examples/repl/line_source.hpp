#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

namespace repl {

/// Where the shell's input comes from: a file, an argument or the terminal.
class LineSource {
public:
    virtual ~LineSource() = default;
    /// With its line feed, if it has one. It lasts until the next call. Nothing at the end.
    virtual std::optional<std::string_view> next_line(const std::string& prompt) = 0;
    virtual bool is_interactive() const { return false; }
    /// The last line has completed a statement or command.
    virtual void end_entry() {}
    /// For messages; empty unless it is a named file.
    virtual std::string path() const { return ""; }
    std::size_t line_number() const { return line_number_; }

protected:
    std::size_t line_number_ = 0;
};

class FileLines final : public LineSource {
public:
    explicit FileLines(std::FILE* file, std::string path = "") : file_(file), path_(std::move(path)) {}
    FileLines(const FileLines&) = delete;
    ~FileLines() override;

    std::optional<std::string_view> next_line(const std::string& prompt) override;
    std::string path() const override { return path_; }

private:
    std::FILE* file_;
    std::string path_;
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
