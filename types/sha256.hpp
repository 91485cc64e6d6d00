#pragma once

#include <array>
#include <string_view>

namespace sortie::engine {

/// The digest of FIPS 180-4.
std::array<char, 32> sha256(std::string_view bytes);

}  // namespace sortie::engine
