#include "executor/join/spilled_join.hpp"

namespace sortie::engine {
namespace {

using enum JoinRows::Side;

constexpr std::size_t kMostJoinPartitions = 256;  // a table should fill the memory, not the cache

}  // namespace

std::size_t JoinRowsMaker::fan_out() const {
    if (join_.key_fields.empty()) return 1;
    return std::min(PartitionedRows::fan_out(row_share(), site_.most_workers), kMostJoinPartitions);
}

std::shared_ptr<JoinRows> JoinRowsMaker::make(JoinRows::Side side, std::size_t partitions,
                                              std::size_t depth) const {
    const PartitionedRows::Shape shape{
        .partitions = partitions, .share = row_share(), .share_to_reserve = site_.share / 4, .depth = depth};
    return std::make_shared<JoinRows>(join_, side, shape, context_, site_.workspace);
}

std::shared_ptr<JoinRows> JoinRowsMaker::collect(StagePtr input, JoinRows::Side side, std::size_t partitions,
                                                 std::size_t depth) {
    std::shared_ptr<JoinRows> rows = make(side, partitions, depth);
    drain(std::move(input), *rows, site_.environment, site_.workspace.workers);
    rows->rows().finish();
    spilled_bytes_ += rows->rows().spilled_bytes();
    return rows;
}

std::shared_ptr<JoinRows> JoinRowsMaker::split(StagePtr input, JoinRows::Side side, std::size_t partitions,
                                               std::size_t depth) {
    std::shared_ptr<JoinRows> rows = collect(std::move(input), side, partitions, depth);
    if (rows->rows().is_spilled()) return rows;
    rows->rows().spill();
    spilled_bytes_ += rows->rows().spilled_bytes();
    return rows;
}

SpilledJoin::SpilledJoin(const JoinShape& join, std::shared_ptr<JoinRows> right, StagePtr left,
                         JoinRowsMaker& maker, const Site& site)
    : join_(join), maker_(maker), site_(site) {
    // The planner expected it to fit.
    if (right->rows().shape().partitions < maker_.fan_out())
        right = maker_.split(scan(*right, right->rows().all()), kRight, maker_.fan_out(), 0);
    add_pairs(maker_.split(std::move(left), kLeft, maker_.fan_out(), 0), right);
}

StagePtr SpilledJoin::scan(JoinRows& rows, PartitionRange range) const {
    return std::make_unique<PartitionScan>(rows.rows(), range, site_);
}

bool SpilledJoin::fits(RowTotals right) const {
    // Chunks and blocks have unused ends, and the writers keep room for buffers.
    return right.bytes <= maker_.row_share() / 8 * 5;
}

void SpilledJoin::add_pairs(const std::shared_ptr<JoinRows>& left, const std::shared_ptr<JoinRows>& right) {
    const PartitionedRows& rows = right->rows();
    const std::size_t all = rows.totals(rows.all()).rows;
    for (const PartitionRange range : rows.cut([&](RowTotals totals) { return fits(totals); })) {
        const bool has_shrunk = rows.totals(range).rows < all - all / 8;
        if (join_.keeps_right || left->rows().totals(range).rows > 0)
            pending_.push_back({left, right, range, has_shrunk});
    }
}

void SpilledJoin::split_pair() {
    const std::size_t depth = pair_.right->rows().shape().depth + 1;
    const auto right = maker_.split(scan(*pair_.right, pair_.range), kRight, maker_.fan_out(), depth);
    add_pairs(maker_.split(scan(*pair_.left, pair_.range), kLeft, maker_.fan_out(), depth), right);
}

std::optional<SpilledJoin::Tableful> SpilledJoin::next() {
    if (unloaded_ != nullptr) return next_of_loop(false);
    reader_.reset();
    while (!pending_.empty()) {
        pair_ = std::move(pending_.back());
        pending_.pop_back();
        PartitionedRows& right = pair_.right->rows();
        if (fits(right.totals(pair_.range))) {
            // Other queries may have taken the memory, so even this can spill.
            const auto loaded =
                maker_.collect(scan(*pair_.right, pair_.range), kRight, 1, right.shape().depth + 1);
            if (!loaded->rows().is_spilled())
                return Tableful{loaded, pair_.left->rows(), pair_.range, true, true};
        }
        if (pair_.can_split) {
            split_pair();
            continue;
        }
        reader_.emplace(join_.stored_types, site_.share, site_.workspace.context, site_.workspace);
        reader_->read_from(cursor_.emplace(right, pair_.range, site_.workspace.settings));
        unloaded_ = reader_->next_of_any_piece();
        return next_of_loop(true);
    }
    return {};
}

SpilledJoin::Tableful SpilledJoin::next_of_loop(bool is_first) {
    const std::shared_ptr<JoinRows> loaded = maker_.make(kRight, 1, pair_.right->rows().shape().depth + 1);
    loaded->prepare(1);
    while (unloaded_ != nullptr) {
        first_unloaded_ = loaded->add_what_fits(*unloaded_, first_unloaded_);
        if (first_unloaded_ < unloaded_->size()) break;
        unloaded_ = reader_->next_of_any_piece();
        first_unloaded_ = 0;
    }
    loaded->rows().finish();
    return {loaded, pair_.left->rows(), pair_.range, is_first, unloaded_ == nullptr};
}

}  // namespace sortie::engine
