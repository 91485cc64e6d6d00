#pragma once

#include "executor/runtime/operator.hpp"
#include "executor/sort/group_boundaries.hpp"

namespace sortie::engine {

/// Cuts an ordered stream into chunks of whole groups, for operators that must see a whole group
/// before they can answer, and would be slow if they started afresh for every tiny one.
class GroupChunker {
public:
    GroupChunker(OperatorPtr input, std::vector<std::size_t> key_columns)
        : input_(std::move(input)), boundaries_(std::move(key_columns)) {}

    /// Calls take(batch, rows) until it has been given `fewest_rows` (at least 1) and a group ends, or
    /// the input does. Returns how many rows that was.
    template <class Take>
    std::size_t next_chunk(std::size_t fewest_rows, const Take& take) {
        std::size_t taken = 0;
        while (has_rows()) {
            const std::size_t earliest_cut = position_ + fewest_rows - std::min(taken, fewest_rows);
            const auto cut = std::ranges::lower_bound(starts_, earliest_cut, {},
                                                      [](RowIndex row) { return std::size_t{row}; });
            const std::size_t end = cut == starts_.end() ? batch_->size() : *cut;
            if (end > position_) take(*batch_, all_rows(end).subspan(position_));
            taken += end - std::exchange(position_, end);
            if (cut != starts_.end()) break;
        }
        if (taken == 0) input_ended_ = false;  // there may be another morsel
        return taken;
    }

private:
    bool has_rows() {
        if (batch_ != nullptr && position_ < batch_->size()) return true;
        batch_ = input_ended_ ? nullptr : input_->next();
        input_ended_ = batch_ == nullptr;
        position_ = 0;
        if (!input_ended_) starts_ = boundaries_.starts(*batch_);
        return !input_ended_;
    }

    OperatorPtr input_;
    GroupBoundaries boundaries_;
    Batch* batch_ = nullptr;
    Selection starts_;
    std::size_t position_ = 0;
    bool input_ended_ = false;
};

}  // namespace sortie::engine
