#pragma once

#include "executor/aggregate/aggregate_states.hpp"

namespace sortie::engine::states {

/// sum and avg of numerics. Most totals have one scale and fit a word, and a table of many groups is as quick
/// as it is small. So the room for a total of any size is taken only when something does not fit that word.
class DecimalSum {
public:
    using Input = Numeric;

    explicit DecimalSum(std::pmr::memory_resource* memory) : memory_(memory) {}
    DecimalSum(const DecimalSum&) = delete;
    ~DecimalSum();

    void add(Input value, Signature) { add_total(1, value); }
    /// These add so many values, of which there is at least one, by their total.
    void add_total(std::uint64_t values, NarrowNumeric total) {
        tally_ += values * kOneValue;
        std::int64_t sum = 0;
        if (total.scale != scale() || __builtin_add_overflow(word_, total.coefficient, &sum)) [[unlikely]]
            return start_word(total);
        word_ = sum;
    }
    void add_total(std::uint64_t values, Numeric total);
    void add_total(std::uint64_t values, const NumericSum& total);
    void combine(const DecimalSum& later, Signature);

    std::uint64_t count() const { return tally_ / kOneValue; }
    /// Then word() is the whole total.
    bool is_narrow() const { return (tally_ & kHasRest) == 0; }
    NarrowNumeric word() const { return {word_, scale()}; }
    NumericSum total() const;
    std::optional<Numeric> result(Signature call) const;

private:
    /// What the word could not hold.
    struct Rest {
        std::pmr::memory_resource* memory;
        NumericSum sum;
    };

    static constexpr std::uint64_t kHasRest = 1 << 8;
    static constexpr std::uint64_t kOneValue = 1 << 9;

    std::uint8_t scale() const { return static_cast<std::uint8_t>(tally_); }
    void start_word(NarrowNumeric value);
    NumericSum& rest();

    std::int64_t word_ = 0;
    /// The count of values, above kHasRest, above the word's scale.
    std::uint64_t tally_ = 0;
    union {
        std::pmr::memory_resource* memory_;
        Rest* rest_;
    };
};
static_assert(sizeof(DecimalSum) == 24);

}  // namespace sortie::engine::states
