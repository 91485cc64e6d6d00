#pragma once

#include <optional>
#include "executor/expr/environment.hpp"

namespace sortie::engine {

/// Passes on an operator's batches in smaller pieces, so that an expression that makes a megabyte
/// of each row is not given a thousand rows at once.
class Slicer {
public:
    Slicer(OperatorPtr input, std::span<const ColumnId> columns, Environment& environment)
        : input_(std::move(input)), columns_(columns), environment_(environment) {}

    Batch* next(std::size_t most) {
        if (unread_.empty()) {
            whole_ = input_->next();
            if (whole_ == nullptr || whole_->size() <= most) return whole_;
            unread_ = all_rows(whole_->size());
        }
        environment_.interrupt.check();
        if (!slice_) slice_.emplace(environment_.types_of(columns_), environment_.context);
        slice_->select(*whole_, unread_.first(std::min(most, unread_.size())));
        unread_ = unread_.subspan(slice_->size());
        return &*slice_;
    }

    /// The rows of the batch that next() last gave will come again.
    void put_back(const Batch& last) {
        unread_ = all_rows(whole_->size()).last(unread_.size() + last.size());
    }

private:
    OperatorPtr input_;
    std::span<const ColumnId> columns_;
    Environment& environment_;
    Batch* whole_ = nullptr;
    Selection unread_;
    std::optional<Batch> slice_;
};

}  // namespace sortie::engine
