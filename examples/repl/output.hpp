#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "examples/repl/file.hpp"
#include "examples/repl/pager.hpp"

namespace repl {

/// Buffers what goes to standard output or a file. On a terminal, it spells out control characters.
class Output {
public:
    /// `before_showing` is called before anything reaches a terminal.
    explicit Output(std::function<void()> before_showing);
    explicit Output(const std::string& path);

    Output& operator<<(std::string_view text) { return pending_ += text, *this; }
    Output& operator<<(char letter) { return pending_ += letter, *this; }
    void repeat(char letter, std::size_t count) { pending_.append(count, letter); }

    struct Screen {
        std::size_t lines = 0;
        std::size_t columns = 0;
    };
    /// Zeros unless it is a terminal.
    Screen screen() const;
    /// Sends what `print` prints to a pager, if that is taller than the screen.
    void page(const std::function<void()>& print);

    /// Call between rows.
    void flush_if_full() {
        if (pending_.size() >= kBufferBytes) flush();
    }
    /// Throws sortie::Error if the write fails.
    void flush();
    /// A short result that ends in an error shows only the error.
    void discard() { pending_.clear(); }

private:
    static constexpr std::size_t kBufferBytes = 1 << 16;  // what a pipe holds

    File file_;
    bool is_terminal_;
    std::function<void()> before_showing_;
    std::string pending_;
    bool may_page_ = false;
    std::unique_ptr<Pager> pager_;
};

}  // namespace repl
