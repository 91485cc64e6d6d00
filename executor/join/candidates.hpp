#pragma once

#include "memory/array.hpp"
#include "types/batch.hpp"

namespace sortie::engine {

/// What is known of a left row's matches. Two findings combine by OR.
enum class Match : std::uint8_t { kNone = 0, kUnknown = 1, kFound = 3 };

/// Rows of a left batch, each beside a stored right row.
struct Pairs {
    explicit Pairs(Context& context) : left(context), right(context) {}

    void resize(std::size_t count) {
        left.resize(count);
        right.resize(count);
    }

    Array<RowIndex> left;
    Array<RowPointer> right;
};

/// Finds the right rows that agree with each left row on the join's keys, and that its bounds allow. This is
/// all that a hash join and a sweep join do differently. For one worker.
class Candidates {
public:
    virtual ~Candidates() = default;

    /// Begins the first *pass* over the rows of a batch.
    virtual void start(Batch& left) = 0;
    /// The next pairs of the pass, at most `most`; perhaps none. A pass gives each row at most `quota`
    /// candidates, or with SIZE_MAX all. The right rows are valid until the next call.
    virtual void collect(std::size_t most, std::size_t quota, Pairs& pairs) = 0;
    virtual bool is_pass_done() const = 0;
    /// Begins another, over the rows that have no match yet, but still have candidates.
    virtual void begin_pass(const Match* matches) = 0;
};

}  // namespace sortie::engine
