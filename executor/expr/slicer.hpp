#pragma once

#include <optional>
#include "executor/runtime/runtime.hpp"

namespace sortie::engine {

/// Passes on an operator's batches in smaller pieces, so that an expression that makes a megabyte
/// of each row is not given a thousand rows at once.
class Slicer {
public:
    Slicer(OperatorPtr input, const Plan& input_plan, Runtime& runtime)
        : input_(std::move(input)), plan_(input_plan), runtime_(runtime) {}

    Batch* next(std::size_t most) {
        if (unread_.empty()) {
            whole_ = input_->next();
            if (whole_ == nullptr || whole_->size() <= most) return whole_;
            unread_ = all_rows(whole_->size());
        }
        runtime_.interrupt.check();
        if (!slice_) slice_.emplace(runtime_.types_of(plan_.output), runtime_.context);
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
    const Plan& plan_;
    Runtime& runtime_;
    Batch* whole_ = nullptr;
    Selection unread_;
    std::optional<Batch> slice_;
};

}  // namespace sortie::engine
