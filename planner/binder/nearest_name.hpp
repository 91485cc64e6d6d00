#pragma once

#include <span>
#include <string>
#include <string_view>

namespace sortie::engine {

/// "Perhaps you meant ..." with the candidate that is fewest typing slips away; empty if none is close.
std::string suggest_name(std::string_view kind, std::string_view written,
                         std::span<const std::string_view> candidates);

}  // namespace sortie::engine
