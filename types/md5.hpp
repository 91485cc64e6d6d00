#pragma once

#include <array>
#include <string_view>

namespace sortie::engine {

/// In lower-case hexadecimal.
std::array<char, 32> md5(std::string_view bytes);

}  // namespace sortie::engine
