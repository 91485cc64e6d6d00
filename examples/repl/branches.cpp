#include "examples/repl/branches.hpp"

#include <fmt/format.h>

#include <sortie/error.hpp>

namespace repl {

void Branches::open(const Condition& condition) {
    blocks_.push_back({is_active() ? State::kSeeking : State::kDone});
    enter_branch("if", condition);
}

void Branches::add_branch(const Condition& condition) { enter_branch("elif", condition); }

void Branches::add_last_branch() {
    enter_branch("else", [] { return true; });
    blocks_.back().has_had_else = true;
}

void Branches::close() {
    innermost("endif");
    blocks_.pop_back();
}

Branches::Block& Branches::innermost(const char* command) {
    if (blocks_.empty()) throw sortie::Error("42601", fmt::format("\\{}: no matching \\if", command));
    return blocks_.back();
}

void Branches::enter_branch(const char* command, const Condition& condition) {
    Block& block = innermost(command);
    if (block.has_had_else)
        throw sortie::Error("42601", fmt::format("\\{}: cannot occur after \\else", command));
    if (block.state == State::kRunning) block.state = State::kDone;
    if (block.state == State::kSeeking && condition()) block.state = State::kRunning;
}

}  // namespace repl
