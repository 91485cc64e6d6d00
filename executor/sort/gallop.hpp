#pragma once

#include <algorithm>

#include "types/row_range.hpp"

namespace sortie::engine {

/// The first position that fails the test, which all before it pass, or else the range's end. It looks near
/// `guess` first, in steps that double, so the time goes by how wrong the guess is.
template <class Test>
std::size_t gallop(RowRange range, std::size_t guess, const Test& passes) {
    auto [begin, end] = range;
    guess = std::clamp(guess, begin, end);
    if (guess < end && passes(guess)) {
        std::size_t step = 1;
        for (begin = guess + 1; begin + step <= end && passes(begin + step - 1); step *= 2) begin += step;
        end = std::min(begin + step - 1, end);
    } else {
        std::size_t step = 1;
        for (end = guess; begin + step <= end && !passes(end - step); step *= 2) end -= step;
        if (begin + step <= end) begin = end - step + 1;
    }
    while (begin < end) {
        const std::size_t middle = begin + (end - begin) / 2;
        if (passes(middle)) {
            begin = middle + 1;
        } else {
            end = middle;
        }
    }
    return begin;
}

/// The same, where the answer is mostly one of the few from `guess` on. Which one cannot be predicted, so it
/// tests them all and counts, with no branch.
template <class Test>
[[gnu::always_inline]] inline std::size_t step_or_gallop(RowRange range, std::size_t guess,
                                                         const Test& passes) {
    if (guess > range.begin && guess + 4 <= range.end && passes(guess - 1)) {
        const std::size_t steps =
            std::size_t{passes(guess)} + passes(guess + 1) + passes(guess + 2) + passes(guess + 3);
        if (steps < 4) return guess + steps;
    }
    return gallop(range, guess, passes);
}

}  // namespace sortie::engine
