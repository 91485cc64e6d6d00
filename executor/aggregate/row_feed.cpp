#include "executor/aggregate/row_feed.hpp"

#include "planner/plan/traversal.hpp"
#include "types/positions.hpp"

namespace sortie::engine {

FeedRule feed_rule(const AggregateCall& call, std::span<const ColumnId> input) {
    FeedRule rule{positions_of(input, call.args)};
    if (call.filter) rule.filter = position_of(input, *call.filter);
    return rule;
}

void RowFeed::start(Batch& batch) {
    args_.clear();
    for (const std::size_t position : rule_.args) args_.push_back(&batch.column(position));
    rows_ = rule_.distinct.empty() ? all_rows(batch.size()) : repeats_.starts(batch);

    const Vector* filter = rule_.filter ? &batch.column(*rule_.filter) : nullptr;
    const Vector* required = rule_.required ? &batch.column(*rule_.required) : nullptr;
    if (filter != nullptr || (required != nullptr && required->may_have_nulls())) {
        kept_.clear();
        for (const RowIndex row : rows_) {
            if (filter != nullptr && !filter->is_true(row)) continue;
            if (required == nullptr || !required->is_null(row)) kept_.push_back(row);
        }
        rows_ = kept_.span();
    }
    keeps_all_ = rows_.size() == batch.size();
}

Selection RowFeed::rows_between(std::size_t begin, std::size_t end) const {
    if (keeps_all_) return rows_.subspan(begin, end - begin);
    return {std::lower_bound(rows_.begin(), rows_.end(), begin),
            std::lower_bound(rows_.begin(), rows_.end(), end)};
}

}  // namespace sortie::engine
