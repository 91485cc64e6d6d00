#pragma once

// A child of fork() has a copy of every object, but none of the threads, and it shares its parent's
// open files. Using a copy would wait for threads that are not there, or write pages that the parent
// believes are free. Even destroying one would roll back the parent's transaction. So an object that
// a child has inherited refuses every call, and is never destroyed.

#include <atomic>
#include <cstdint>

namespace sortie::engine {

/// The base of an object that belongs to the process that made it. Checking takes no system call.
class ProcessBound {
public:
    ProcessBound();

    bool is_inherited() const noexcept { return current_->load(std::memory_order_relaxed) != generation_; }
    /// Throws 55000 in a child.
    void require_own_process() const {
        if (is_inherited()) fail_inherited();
    }

protected:
    /// Differs from that of every process that this one was forked from.
    std::uint32_t generation() const { return generation_; }

private:
    [[noreturn]] static void fail_inherited();

    const std::atomic<std::uint32_t>* current_;
    std::uint32_t generation_;
};

}  // namespace sortie::engine
