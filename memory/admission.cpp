#include "memory/admission.hpp"

#include <chrono>
#include <sortie/error.hpp>

namespace sortie::engine {
namespace {

// Often enough that a cancelled query stops waiting at once, as a person sees it.
constexpr std::chrono::milliseconds kAdmissionPoll{10};
// The memory may be held by results that the waiting thread left open on another connection.
constexpr std::chrono::seconds kLongestAdmissionWait{60};

}  // namespace

Admission::Admission(Budget& budget, std::size_t minimum, std::size_t own,
                     const std::function<void()>& check_interrupt)
    : budget_(budget), minimum_(minimum) {
    std::unique_lock lock(budget.admission_mutex_);
    const auto has_room = [&] {
        return budget.running_ == 0 ||
               budget.promised_ + minimum <= (budget.limit() - budget.workspace()) * 3 / 4;
    };
    for (auto waited = kAdmissionPoll * 0; !has_room(); waited += kAdmissionPoll) {
        if (waited >= kLongestAdmissionWait || budget.running_ <= own) {
            throw Error("53200", "out of memory: too many queries and unread results are open", {},
                        "Read or destroy some results, or raise memory_limit.");
        }
        budget.query_left_.wait_for(lock, kAdmissionPoll, has_room);
        check_interrupt();
    }
    budget.promised_ += minimum;
    ++budget.running_;
}

Admission::~Admission() {
    const std::lock_guard lock(budget_.admission_mutex_);
    budget_.promised_ -= minimum_;
    --budget_.running_;
    budget_.query_left_.notify_all();
}

}  // namespace sortie::engine
