#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <exception>
#include <functional>

namespace sortie::testing {

/// A forked process that does some work, and says whether it went well.
class Child {
public:
    explicit Child(const std::function<bool()>& work) : id_(fork()) {
        if (id_ != 0) return;
        constexpr unsigned kHangSeconds = 120;
        alarm(kHangSeconds);
        try {
            _exit(work() ? 0 : 1);
        } catch (const std::exception& error) {
            std::fprintf(stderr, "the child failed: %s\n", error.what());
            _exit(1);
        }
    }

    /// Waits for its end.
    bool succeeded() const {
        int status = -1;
        waitpid(id_, &status, 0);
        return status == 0;
    }

private:
    pid_t id_;
};

/// Lets one process wait for another.
class Gate {
public:
    Gate() : is_made_(pipe(ends_) == 0) {}
    Gate(const Gate&) = delete;
    ~Gate() {
        for (const int end : ends_) close(end);
    }

    bool open(char news = 1) const { return is_made_ && write(ends_[1], &news, 1) == 1; }
    /// Gives the news, or 0.
    char wait() const {
        char news = 0;
        return read(ends_[0], &news, 1) == 1 ? news : '\0';
    }

private:
    int ends_[2] = {-1, -1};
    bool is_made_;
};

}  // namespace sortie::testing
