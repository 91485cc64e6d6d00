#include "planner/binder/nearest_name.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "types/ascii.hpp"

namespace sortie::engine {
namespace {

/// Letters added, dropped, changed, or swapped with a neighbour. Case is free.
std::size_t count_slips(std::string_view a, std::string_view b) {
    std::vector<std::size_t> before(b.size() + 1);
    std::vector<std::size_t> above(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    const auto same = [&](std::size_t i, std::size_t j) { return to_lower(a[i - 1]) == to_lower(b[j - 1]); };
    for (std::size_t i = 1; i <= a.size(); ++i) {
        before.swap(above);
        above.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + !same(i, j)});
            if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
                row[j] = std::min(row[j], before[j - 2] + 1);
        }
    }
    return row.back();
}

}  // namespace

std::string suggest_name(std::string_view kind, std::string_view written,
                         std::span<const std::string_view> candidates) {
    constexpr std::size_t kMostSlips = 3;
    constexpr std::size_t kLongestCompared = 64;  // the comparison is quadratic
    std::size_t fewest = std::min(written.size() / 2, kMostSlips) + 1;
    std::string hint;
    for (const std::string_view candidate : candidates) {
        const std::size_t slips =
            count_slips(written.substr(0, kLongestCompared), candidate.substr(0, kLongestCompared));
        if (slips >= fewest) continue;
        fewest = slips;
        hint = fmt::format("Perhaps you meant the {} \"{}\".", kind, candidate);
    }
    return hint;
}

}  // namespace sortie::engine
