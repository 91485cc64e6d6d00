#pragma once

// Replaces operator new in this program, to see what the budget does not.

#include <functional>
#include <sortie/sortie.hpp>

namespace sortie::testing {

/// The most that the heap grew during `work` beyond what the database was charged for it. The database
/// must have one thread.
std::ptrdiff_t most_uncharged_bytes(const Database& database, const std::function<void()>& work);

}  // namespace sortie::testing
