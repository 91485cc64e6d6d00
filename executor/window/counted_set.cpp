#include "executor/window/counted_set.hpp"

#include "types/failure.hpp"

namespace sortie::engine {

void CountedSet::reset(std::size_t size) {
    if (size > INT32_MAX)
        fail(sqlstate::kProgramLimitExceeded, "this window function can look at no more than {} rows at once",
             INT32_MAX);
    const std::size_t words = size / kWordBits + 1;
    if (words > words_.capacity()) {
        words_.release();
        counts_.release();
    }
    words_.assign(words, 0);
    leaves_ = std::bit_ceil(words);
    counts_.assign(2 * leaves_, 0);
    finger_ = below_finger_ = 0;
}

std::size_t CountedSet::count_below(std::size_t number) const {
    const std::uint64_t lower_bits = (std::uint64_t{1} << number % kWordBits) - 1;
    auto below = static_cast<std::size_t>(std::popcount(words_[number / kWordBits] & lower_bits));
    for (std::size_t node = leaves_ + number / kWordBits; node > 1; node /= 2)
        below += node % 2 * counts_[node - 1];
    return below;
}

std::size_t CountedSet::descend_to(std::size_t index) const {
    std::size_t node = 1;
    while (node < leaves_) {
        const std::size_t on_left = counts_[2 * node];
        node = 2 * node + (on_left <= index);
        index -= node % 2 * on_left;
    }
    std::uint64_t bits = words_[node - leaves_];
    for (; index > 0; --index) bits &= bits - 1;
    return (node - leaves_) * kWordBits + static_cast<std::size_t>(std::countr_zero(bits));
}

std::size_t CountedSet::first_after_word(std::size_t word, std::size_t otherwise) const {
    // Climbs to a node whose neighbour has members. After the last node of a level comes a power of two.
    std::size_t node = leaves_ + word;
    while (!std::has_single_bit(node + 1) && counts_[node + 1] == 0) node /= 2;
    if (std::has_single_bit(++node)) return otherwise;
    while (node < leaves_) node = 2 * node + (counts_[2 * node] == 0);
    return (node - leaves_) * kWordBits + static_cast<std::size_t>(std::countr_zero(words_[node - leaves_]));
}

std::size_t CountedSet::last_before_word(std::size_t word) const {
    std::size_t node = leaves_ + word;
    while (counts_[node - 1] == 0) node /= 2;
    for (--node; node < leaves_;) node = 2 * node + (counts_[2 * node + 1] != 0);
    return (node - leaves_ + 1) * kWordBits - 1 -
           static_cast<std::size_t>(std::countl_zero(words_[node - leaves_]));
}

}  // namespace sortie::engine
