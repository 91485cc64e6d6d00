#pragma once

// Replaces operator new in this program.

#include <cstddef>

namespace sortie::testing {

/// Makes this thread's Nth allocation from now fail, or with 0 none. Returns what was left of the last count.
std::size_t fail_allocation(std::size_t nth);

/// While one lives, allocations neither fail nor count.
class SafeAllocations {
public:
    SafeAllocations() : left_(fail_allocation(0)) {}
    ~SafeAllocations() { fail_allocation(left_); }

private:
    std::size_t left_;
};

/// By this thread, less those that it freed.
std::ptrdiff_t live_allocations();

}  // namespace sortie::testing
