#include "executor/window/ranked_frame.hpp"

#include "planner/estimate/block_sizing.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kFewestRowsAhead =
    2048;  // so that a small frame's stretch is worth a sort, and stays in cache
constexpr int kRankBits = 32;
constexpr std::uint32_t kNoRank = UINT32_MAX;
constexpr Type kLinkType[] = {TypeId::kBigint};

std::vector<std::size_t> columns_sorted(const WindowRows& rows, const AggregateCall& call) {
    std::vector<ColumnId> columns = columns_of(call.order);
    for (const ColumnId id : call.args) add_once(columns, id);
    return positions_of(rows.columns, columns);
}

FeedRule rows_ranked(const WindowRows& rows, const AggregateCall& call) {
    FeedRule rule = feed_rule(call, rows.columns);
    if (!rule.args.empty() && !properties_of(call.kind).keeps_nulls) rule.required = rule.args[0];
    return rule;
}

std::vector<Type> numbered_types(const WindowRows& rows, std::span<const std::size_t> columns) {
    std::vector<Type> types;
    for (const std::size_t column : columns) types.push_back(rows.store.packer().types()[column]);
    types.emplace_back(TypeId::kInteger);
    return types;
}

SortTask stretch_sort(std::vector<Type> types, const Ordering& order, std::size_t share,
                      const Workspace& workspace) {
    SortTask task{.columns = first_positions(types.size()), .share = std::max(share, Allowance::kMinimum)};
    for (const SortKey& key : order) task.keys.push_back({task.keys.size(), key.direction});
    const SortEstimate each{kFewestRowsAhead,
                            static_cast<double>(RowLayout(types).fixed_bytes()),
                            {},
                            is_key_only(types, order.size())};
    task.memory = plan_sort_memory(each, task.share, workspace.settings);
    task.input = std::move(types);
    return task;
}

std::int64_t link_of(std::size_t place, std::size_t rank) {
    return static_cast<std::int64_t>(place << kRankBits | rank);
}

}  // namespace

RankedFrame::RankedFrame(const WindowRows& rows, const AggregateCall& call, std::size_t share,
                         Observer& observer)
    : rows_(rows),
      observer_(observer),
      tells_equals_(call.distinct || call.kind == AggregateKind::kMode),
      observes_changes_(!call.fraction),
      columns_(columns_sorted(rows, call)),
      key_count_(call.order.size()),
      cursor_(rows.store),
      feed_(rows_ranked(rows, call), rows.workspace.context),
      numbered_(numbered_types(rows, columns_), rows.workspace.context),
      by_value_(stretch_sort(numbered_types(rows, columns_), call.order, share / 3, rows.workspace),
                rows.workspace.context, rows.workspace),
      sorted_(by_value_.packer().types(), share / 6, rows.workspace),
      links_(kLinkType, rows.workspace.context),
      by_place_(stretch_sort({kLinkType[0]}, {{}}, share / 6, rows.workspace), rows.workspace.context,
                rows.workspace),
      ranks_(kLinkType, share / 12, rows.workspace),
      link_offset_(ranks_.packer().layout().fields()[0].offset),
      members_(rows.workspace.context),
      firsts_(rows.workspace.context) {
    for (const std::size_t column : positions_of(rows.columns, call.args))
        arguments_.push_back(position_of(columns_, column));
    rank_cursors_.reserve(2 * frame_.size());
    while (rank_cursors_.size() < 2 * frame_.size()) rank_cursors_.emplace_back(ranks_);
    members_.reset(0);
}

template <bool Enter>
[[gnu::always_inline]] inline void RankedFrame::change(RowRange rows, RowStore::Cursor& ranks) {
    for (std::size_t position = rows.begin; position < rows.end; ++position) {
        if (position % Crew::kRowsPerThread == 0) rows_.environment.interrupt.check();
        const auto rank = static_cast<std::uint32_t>(
            load<std::int64_t>(ranks.row(position - stretch_.begin) + link_offset_));
        if (rank == kNoRank) continue;
        Enter ? members_.insert(rank) : members_.erase(rank);
        if (observes_changes_) observer_.change(rank, Enter);
    }
}

template <bool Enter>
[[gnu::always_inline]] inline void RankedFrame::change_all_but(RowRange rows, RowRange others,
                                                               RowStore::Cursor& ranks) {
    if (rows.empty()) return;
    change<Enter>({rows.begin, std::min(rows.end, others.begin)}, ranks);
    change<Enter>({std::max(rows.begin, others.end), rows.end}, ranks);
}

void RankedFrame::move_to(const FramePieces& frame, RowRange partition) {
    const RowRange whole{frame.front().begin, frame.back().end};
    if (whole.end > stretch_.end) {
        // Small partitions are sorted together, but a large one's stretch ends with it.
        const std::size_t end =
            std::max(std::min(whole.end + 2 * whole.size(), partition.end), whole.end + kFewestRowsAhead);
        sort_stretch({whole.begin, std::min(end, rows_.store.size())});
    }
    for (std::size_t piece = 0; piece < frame.size(); ++piece)
        change_all_but<false>(frame_[piece], frame[piece], rank_cursors_[piece]);
    for (std::size_t piece = 0; piece < frame.size(); ++piece)
        change_all_but<true>(frame[piece], frame_[piece], rank_cursors_[frame.size() + piece]);
    frame_ = frame;
}

void RankedFrame::sort_stretch(RowRange stretch) {
    stretch_ = stretch;
    frame_ = {};
    members_.reset(stretch.size());
    firsts_.reset(tells_equals_ ? stretch.size() : 0);
    sorted_.clear();
    ranks_.clear();
    sort_values();
    store_ranks();
    for (RowStore::Cursor& cursor : rank_cursors_) cursor.forget();
    observer_.reset(sorted_.size());
}

void RankedFrame::sort_values() {
    for (std::size_t position = stretch_.begin; position < stretch_.end; position = cursor_.rows().end) {
        rows_.environment.interrupt.check();
        const std::size_t first = cursor_.seek(position);
        Batch& page = cursor_.page();
        const std::size_t end = std::min(page.size(), first + (stretch_.end - position));
        feed_.start(page);
        numbered_.set_size(page.size());
        for (std::size_t i = 0; i < columns_.size(); ++i) numbered_.lend(i, page.column(columns_[i]));
        Vector& places = numbered_.fill(columns_.size());
        places.reset(page.size());
        std::iota(places.data<std::int64_t>() + first, places.data<std::int64_t>() + end,
                  static_cast<std::int64_t>(position - stretch_.begin));
        const Selection ranked = feed_.rows_between(first, end);
        by_value_.add(numbered_, ranked);
        if (ranked.size() == end - first) continue;

        Vector& links = links_.fill(0);
        links.reset(page.size());
        std::array<RowIndex, kBatchRows> ignored;
        const auto count = static_cast<std::size_t>(
            std::ranges::set_difference(all_rows(end).subspan(first), ranked, ignored.data()).out -
            ignored.data());
        for (std::size_t i = 0; i < count; ++i)
            links.data<std::int64_t>()[i] = link_of(position - stretch_.begin + ignored[i] - first, kNoRank);
        links_.set_filled(count);
        by_place_.add(links_, all_rows(count));
    }
    by_value_.finish();
}

void RankedFrame::store_ranks() {
    GroupBoundaries values(first_positions(key_count_));
    std::size_t rank = 0;
    while (Batch* batch = by_value_.next()) {
        sorted_.add(*batch, all_rows(batch->size()));
        for (const RowIndex row : tells_equals_ ? values.starts(*batch) : Selection())
            firsts_.insert(rank + row);
        const auto* places = batch->column(columns_.size()).data<std::int64_t>();
        Vector& links = links_.fill(0);
        links.reset(batch->size());
        for (std::size_t row = 0; row < batch->size(); ++row)
            links.data<std::int64_t>()[row] = link_of(static_cast<std::size_t>(places[row]), rank++);
        links_.set_filled(batch->size());
        by_place_.add(links_, all_rows(batch->size()));
    }
    by_value_.reset();
    sorted_.finish();

    by_place_.finish();
    while (Batch* batch = by_place_.next()) ranks_.add(*batch, all_rows(batch->size()));
    by_place_.reset();
    ranks_.finish();
}

void RankedFrame::restart() {
    cursor_.forget();
    stretch_ = {};
    frame_ = {};
    members_.reset(0);
    observer_.reset(0);
}

void RankedFrame::report(MemoryReport& report) const {
    by_value_.report(report);
    by_place_.report(report);
    sorted_.report(report);
    ranks_.report(report);
}

}  // namespace sortie::engine
