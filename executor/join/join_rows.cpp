#include "executor/join/join_rows.hpp"

namespace sortie::engine {

JoinRows::JoinRows(const JoinShape& join, Side side, PartitionedRows::Shape shape, Context& context,
                   const Workspace& workspace)
    : join_(join), side_(side), shape_(shape), context_(context), workspace_(workspace) {}

void JoinRows::prepare(std::size_t workers) {
    shape_.writers = workers;
    rows_.emplace(side_ == Side::kLeft ? join_.left_types : join_.stored_types, shape_, context_, workspace_);
    while (side_ == Side::kRight && parts_.size() < workers)
        parts_.push_back({Batch(join_.stored_types, workspace_.context), {}});
}

void JoinRows::add(Batch& batch, std::size_t worker, std::size_t /*morsel*/) {
    HashedKeys keys;
    if (side_ == Side::kLeft) {
        keys.assign(batch, join_.left_keys, all_rows(batch.size()), shape_.depth);
        return rows_->add(worker, batch, all_rows(batch.size()), keys.hashes());
    }
    std::array<RowIndex, kBatchRows> kept;
    const Selection rows = store(batch, parts_[worker], keys, kept.data());
    rows_->add(worker, parts_[worker].stored, rows, keys.hashes());
}

std::size_t JoinRows::add_what_fits(Batch& batch, std::size_t first) {
    HashedKeys keys;
    std::array<RowIndex, kBatchRows> kept;
    Selection rows = store(batch, parts_[0], keys, kept.data());
    rows = {std::lower_bound(rows.begin(), rows.end(), first), rows.end()};
    while (!rows.empty()) {
        const std::size_t taken = rows_->add_what_fits(0, parts_[0].stored, rows, keys.hashes());
        if (taken == 0) return rows.front();
        rows = rows.subspan(taken);
    }
    return batch.size();
}

Selection JoinRows::store(Batch& batch, Part& part, HashedKeys& keys, RowIndex* out) const {
    const std::size_t count = batch.size();
    keys.assign(batch, join_.right_keys, all_rows(count), shape_.depth);
    const Selection matchable = join_.rows_that_can_match(keys.columns(), count, out);
    KeyFacts facts = part.facts;
    facts.has_rows = true;
    facts.has_null |= matchable.size() < count;
    if (join_.has_integer_key) {
        for (const auto* values = keys.columns()[0]->data<std::int64_t>(); const RowIndex row : matchable) {
            facts.lowest = std::min(facts.lowest, values[row]);
            facts.highest = std::max(facts.highest, values[row]);
        }
    }
    part.facts = facts;

    const std::size_t link_column = join_.plan.inputs[1].output.size();
    part.stored.set_size(count);
    for (std::size_t i = 0; i < link_column; ++i) part.stored.lend(i, batch.column(i));
    Vector& links = part.stored.fill(link_column);
    links.reset(count);
    std::memcpy(links.data<std::int64_t>(), keys.hashes(), count * sizeof(std::int64_t));
    if (!join_.keeps_right) return matchable;

    Vector& matched = part.stored.fill(link_column + 1);
    matched.reset(count);
    std::fill_n(matched.data<std::int64_t>(), count, 0);
    return all_rows(count);
}

KeyFacts JoinRows::facts() const {
    KeyFacts all;
    for (const Part& part : parts_) {
        all = {all.has_rows || part.facts.has_rows, all.has_null || part.facts.has_null,
               std::min(all.lowest, part.facts.lowest), std::max(all.highest, part.facts.highest)};
    }
    return all;
}

}  // namespace sortie::engine
