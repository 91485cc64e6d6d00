#pragma once

#include <bit>
#include <cassert>

#include "memory/array.hpp"
#include "types/row_range.hpp"

namespace sortie::engine {

/// A set of the numbers below some size, in two or three bits for each. It finds its n'th member, and how
/// many lie below a number, in logarithmic time: above the words of bits stands a binary tree of their
/// counts.
class CountedSet {
public:
    explicit CountedSet(Context& context) : words_(context), counts_(context) {}

    /// Empties it. Throws 54000 if the counts could overflow.
    void reset(std::size_t size);

    void insert(std::size_t number) { flip(number, 1); }
    void erase(std::size_t number) { flip(number, ~std::uint32_t{0}); }

    std::size_t count() const { return counts_[1]; }
    std::size_t count_below(std::size_t number) const;
    std::size_t count_in(RowRange range) const { return count_below(range.end) - count_below(range.begin); }

    /// From 0. It is quickest near the last one asked for, as a moving median is.
    std::size_t nth(std::size_t index) const {
        assert(index < count());
        if (index + kMostSteps < below_finger_ || index > below_finger_ + kMostSteps) {
            finger_ = descend_to(index);
        } else if (index < below_finger_) {
            for (std::size_t below = below_finger_; below > index; --below) finger_ = previous(finger_ - 1);
        } else {
            finger_ = next(finger_, 0);
            for (std::size_t below = below_finger_; below < index; ++below) finger_ = next(finger_ + 1, 0);
        }
        below_finger_ = static_cast<std::uint32_t>(index);
        return finger_;
    }

    /// The first member from `number` on, or `otherwise`.
    std::size_t next(std::size_t number, std::size_t otherwise) const {
        const std::uint64_t bits = words_[number / kWordBits] >> number % kWordBits;
        return bits != 0 ? number + static_cast<std::size_t>(std::countr_zero(bits))
                         : first_after_word(number / kWordBits, otherwise);
    }

    /// The last member up to and including `number`. There is one.
    std::size_t previous(std::size_t number) const {
        const std::uint64_t bits = words_[number / kWordBits] << (kWordBits - 1 - number % kWordBits);
        return bits != 0 ? number - static_cast<std::size_t>(std::countl_zero(bits))
                         : last_before_word(number / kWordBits);
    }

private:
    static constexpr std::size_t kWordBits = 64;
    static constexpr std::size_t kMostSteps = 3;  // from the finger; further is as quick from the root

    void flip(std::size_t number, std::uint32_t change) {
        words_[number / kWordBits] ^= std::uint64_t{1} << number % kWordBits;
        below_finger_ += number < finger_ ? change : 0;
        std::uint32_t* counts = counts_.data();
        for (std::size_t node = leaves_ + number / kWordBits; node > 0; node /= 2) counts[node] += change;
    }

    std::size_t descend_to(std::size_t index) const;
    std::size_t first_after_word(std::size_t word, std::size_t otherwise) const;
    std::size_t last_before_word(std::size_t word) const;

    Array<std::uint64_t> words_;
    /// Node n has the children 2n and 2n + 1. Each word has a leaf.
    Array<std::uint32_t> counts_;
    std::size_t leaves_ = 0;
    /// What nth() last found, and how many members now lie below that.
    mutable std::size_t finger_ = 0;
    mutable std::uint32_t below_finger_ = 0;
};

}  // namespace sortie::engine
