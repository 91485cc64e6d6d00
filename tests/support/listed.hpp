#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace sortie::testing {

/// `item` so many times. Each {0} in it is its number, from 0.
inline std::string listed(int count, std::string_view item, std::string_view separator = ", ") {
    std::string list;
    for (int i = 0; i < count; ++i)
        list.append(i == 0 ? "" : separator).append(fmt::format(fmt::runtime(item), i));
    return list;
}

}  // namespace sortie::testing
