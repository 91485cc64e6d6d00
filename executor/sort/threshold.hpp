#pragma once

#include "executor/runtime/learned_bounds.hpp"
#include "executor/sort/row_order.hpp"
#include "types/batch.hpp"

namespace sortie::engine {

/// The worst row that a top-N sort still wants. Most arriving rows lose to it on their first key,
/// and are dropped without being copied or having another column decoded.
class Threshold {
public:
    /// `columns` says where each of the order's keys stands in the batches to come.
    Threshold(const RowOrder& order, std::vector<std::size_t> columns, bool keeps_ties, Context& context);

    void set(RowPointer row);
    /// After set(): passes on its first key.
    void tell(LearnedBounds& first_keys) const;
    void clear() { values_.clear(); }
    /// Those of `rows` that come before the threshold; all of them if there is none yet.
    Selection contenders(Batch& batch, Selection rows);

private:
    const RowOrder& order_;
    std::vector<std::size_t> columns_;
    bool keeps_ties_;
    Context& context_;
    std::vector<Value> values_;
    /// For the texts among them.
    Reservation memory_{context_.budget()};
    Array<RowIndex> contenders_;
};

}  // namespace sortie::engine
