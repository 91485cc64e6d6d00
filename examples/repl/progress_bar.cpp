#include "examples/repl/progress_bar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace repl {
namespace {

constexpr std::chrono::milliseconds kQuietTime{500};  // quick statements show no bar
constexpr std::chrono::milliseconds kRedrawTime{100};
constexpr std::size_t kBarCells = 30;

}  // namespace

void ProgressBar::start() {
    const std::lock_guard lock(mutex_);
    started_ = Clock::now();
    next_drawing_ = started_ + kQuietTime;
}

void ProgressBar::update(double done) {
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    if (now < next_drawing_) return;
    next_drawing_ = now + kRedrawTime;
    is_shown_ = true;
    done = std::clamp(done, 0.0, 1.0);
    const std::string bar(static_cast<std::size_t>(done * kBarCells), '#');
    const std::chrono::duration<double> elapsed = now - started_;
    std::fputs(fmt::format("\r[{:.<{}}] {:3}%  {:.1f} s", bar, kBarCells, static_cast<int>(done * 100),
                           elapsed.count())
                   .c_str(),
               stderr);
}

void ProgressBar::hide() {
    const std::lock_guard lock(mutex_);
    if (std::exchange(is_shown_, false)) std::fputs("\r\033[K", stderr);
}

void ProgressBar::stop() {
    {
        const std::lock_guard lock(mutex_);
        next_drawing_ = Clock::time_point::max();
    }
    hide();
}

}  // namespace repl
