#pragma once

#include <string_view>
#include <vector>

namespace sortie::engine {

/// In lower case, for completion.
std::vector<std::string_view> all_keywords();

}  // namespace sortie::engine
