#pragma once

#include <csignal>
#include <cstdio>
#include <memory>
#include <string_view>

namespace repl {

/// The user's pager, running. Destroying it waits for the user to leave it.
class Pager {
public:
    /// $PAGER, or else less. Null if that is empty or not installed.
    static std::unique_ptr<Pager> start();

    explicit Pager(std::FILE* input) : input_(input), old_handler_(std::signal(SIGPIPE, SIG_IGN)) {}
    Pager(const Pager&) = delete;
    ~Pager();

    /// False once the user has left.
    bool show(std::string_view text);

private:
    std::FILE* input_;
    void (*old_handler_)(int);
};

/// Ends the printing of a result that nobody reads any more. It is no error.
struct PagerLeft {};

}  // namespace repl
