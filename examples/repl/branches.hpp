#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace repl {

/// The \if blocks that are open in one script. A command out of place throws sortie::Error.
class Branches {
public:
    /// Called only if its answer matters. If it throws, it counts as false.
    using Condition = std::function<bool()>;

    void open(const Condition& condition);
    void add_branch(const Condition& condition);
    void add_last_branch();
    void close();

    bool empty() const { return blocks_.empty(); }
    /// Whether what comes now is to be run.
    bool is_active() const { return blocks_.empty() || blocks_.back().state == State::kRunning; }

private:
    enum class State : std::uint8_t { kSeeking, kRunning, kDone };
    struct Block {
        State state;
        bool has_had_else = false;
    };

    Block& innermost(const char* command);
    void enter_branch(const char* command, const Condition& condition);

    std::vector<Block> blocks_;
};

}  // namespace repl
