#include "executor/window/window_reader.hpp"

namespace sortie::engine {
namespace {

bool needs_peers(const WindowCall& call) {
    using enum WindowKind;
    if (call.kind == kRowNumber || call.kind == kNtile || call.kind == kLag || call.kind == kLead)
        return false;
    const Frame& frame = call.frame;
    const bool is_whole = frame.start.kind == FrameBound::Kind::kUnboundedPreceding &&
                          frame.end.kind == FrameBound::Kind::kUnboundedFollowing;
    return (call.kind != kAggregate && !fetches_value(call.kind)) ||
           frame.exclusion != Frame::Exclusion::kNoOthers || (frame.unit != Frame::Unit::kRows && !is_whole);
}

bool counts_peer_groups(const WindowCall& call) {
    return call.kind == WindowKind::kDenseRank || call.frame.unit == Frame::Unit::kGroups;
}

}  // namespace

WindowReader::WindowReader(const PhysicalPlan& plan, const RowStore& store, std::size_t share,
                           Environment& environment, const Workspace& workspace)
    : rows_{*plan.as<Window>(), store, plan.inputs[0].output, environment, workspace},
      needs_peers_(std::ranges::any_of(rows_.window.calls, needs_peers)),
      counts_peer_groups_(std::ranges::any_of(rows_.window.calls, counts_peer_groups)),
      current_(store, environment.context),
      partitions_(store, positions_of(rows_.columns, rows_.window.partition), environment.interrupt),
      peers_(store, rows_.peer_keys(), environment.interrupt),
      places_(environment.context),
      arena_(&environment.context, kArenaBlocks),
      output_(environment.types_of(plan.output), environment.context) {
    const auto sorting = static_cast<std::size_t>(std::ranges::count_if(rows_.window.calls, sorts_frames));
    for (const WindowCall& call : rows_.window.calls) {
        functions_.emplace_back(rows_, call, share / std::max<std::size_t>(sorting, 1));
        makes_texts_ |= call.call.result.form() == Form::kBytes;
    }
}

void WindowReader::open(RowRange rows) {
    current_.open(rows);
    partitions_.leap_towards(rows.begin);
    if (needs_peers_ && !counts_peer_groups_) peers_.leap_towards(rows.begin);
}

Batch* WindowReader::next() {
    rows_.environment.interrupt.check();
    const std::size_t first = current_.position();
    // Any row's result may be a copy of the widest value.
    Batch* current = current_.next(
        makes_texts_ ? std::min(batch_rows_, kBytesPerBatch / (rows_.store.largest_row() + 1) + 1)
                     : batch_rows_);
    if (current == nullptr) return nullptr;
    find_places(first, current->size());

    arena_.reset();
    output_.set_size(current->size());
    std::size_t column = 0;
    for (; column < rows_.columns.size(); ++column)
        output_.refer(column, *current, column, all_rows(current->size()));
    for (WindowFunction& function : functions_)
        function.compute(*current, places_.span(), output_.fill(column++), arena_);
    batch_rows_ =
        std::min(arena_.bytes() == 0 ? kBatchRows : next_batch_rows(current->size(), arena_.bytes()),
                 rows_per_batch(output_.column_count()));
    return &output_;
}

void WindowReader::find_places(std::size_t first, std::size_t count) {
    places_.resize(count);
    for (RowRange own{first, first}; own.end < first + count;) {
        if (own.end >= partitions_.rows().end) {
            partitions_.move_to(own.end);
            if (needs_peers_) peers_.move_to(partitions_.rows().begin);
            first_peer_group_ = peers_.number();
        }
        const RowRange partition = partitions_.rows();
        own = {own.end, std::min(partition.end, first + count)};
        const auto place = [=, places = places_.data(), first_group = first_peer_group_](
                               std::size_t position, RowRange peers, std::size_t group) {
            places[position - first] = {position, partition, peers, group, group - first_group + 1};
        };
        if (needs_peers_) peers_.walk(own, place);
        for (std::size_t position = own.begin; !needs_peers_ && position < own.end; ++position)
            place(position, {}, 0);
    }
}

void WindowReader::restart() {
    current_.forget();
    partitions_.restart();
    peers_.restart();
    for (WindowFunction& function : functions_) function.restart();
}

void WindowReader::report(MemoryReport& report) const {
    for (const WindowFunction& function : functions_) function.report(report);
}

}  // namespace sortie::engine
