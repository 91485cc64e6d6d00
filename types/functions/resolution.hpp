#pragma once

// Choosing among a function's overloads, by PostgreSQL's rules.

#include <vector>

#include "types/functions/overload.hpp"

namespace sortie::engine {

/// Which overloads count. Those of the first release get a choice of their own, so that a later one never
/// makes an old call ambiguous, nor takes it from the host's function.
enum class Releases : std::uint8_t { kAll, kFirst };

/// The built-in overloads of a function or operator.
std::vector<const Overload*> find_overloads(std::string_view name, Releases releases = Releases::kAll);
std::vector<std::string_view> builtin_function_names();

struct Resolution {
    /// How many candidates fit equally well. The rest is set only if that is 1.
    std::size_t matches = 0;
    std::size_t chosen = 0;
    /// What each argument must be cast to.
    std::vector<Type> arguments;
    Type result;
};

/// Of two candidates that match exactly, the earlier wins.
Resolution resolve(std::span<const Signature> candidates, std::span<const Type> arguments, bool is_operator);

}  // namespace sortie::engine
