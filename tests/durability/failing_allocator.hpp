#pragma once

// Replaces operator new in this program.

#include <cstddef>

namespace sortie::testing {

/// Makes the Nth allocation from now, on any thread, fail, or with 0 none. Returns what was left of the last
/// count.
std::size_t fail_allocation(std::size_t nth);

/// While one lives, its thread's allocations neither fail nor count.
class SafeAllocations {
public:
    SafeAllocations();
    ~SafeAllocations();
};

/// By this thread, less those that it freed.
std::ptrdiff_t live_allocations();

}  // namespace sortie::testing
