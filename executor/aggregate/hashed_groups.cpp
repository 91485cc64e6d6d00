#include "executor/aggregate/hashed_groups.hpp"

#include <numeric>

namespace sortie::engine {
namespace {

constexpr std::size_t kSlicePartOfShare = 8;
constexpr std::size_t kTableBytesPerGroup = 40;  // its hash, its slots and its place in the list

BlockSizes blocks_for_states(std::size_t share) {
    return {2 * kKiB, 4 * kKiB, std::clamp(share / 16, 4 * kKiB, kMiB)};
}

}  // namespace

HashedGroups::HashedGroups(const HashedCalls& calls, Input input, std::size_t share, Context& parent,
                           Context& batches)
    : calls_(calls),
      input_(input),
      allowance_(parent.budget(), share),
      grown_(&parent, blocks_for_states(allowance_.cap())),
      table_(input == Input::kRows ? calls.input_types : calls.saved_types,
             input == Input::kRows ? calls.key_columns : first_positions(calls.key_columns.size()),
             calls.state_bytes, parent, allowance_.cap()),
      input_packer_(input == Input::kRows ? calls.input_types : calls.saved_types),
      row_sizes_(batches),
      passing_states_(batches),
      passing_grown_(&parent, blocks_for_states(allowance_.cap())),
      saved_states_(batches),
      saved_(calls.saved_types, batches),
      output_(calls.output_types, batches),
      results_(&batches, kArenaBlocks) {
    for (std::size_t i = 0; input == Input::kRows && i < calls.calls.size(); ++i)
        feeds_.emplace_back(calls.calls[i].rule, batches);
}

void HashedGroups::start(Batch& batch) {
    batch_ = &batch;
    row_sizes_.resize(batch.size());
    input_packer_.measure(batch, all_rows(batch.size()), row_sizes_.data());
    for (RowFeed& feed : feeds_) feed.start(batch);
}

std::size_t HashedGroups::end_of_slice(std::size_t begin) const {
    const std::size_t most = std::min(allowance_.cap() / kSlicePartOfShare, kBytesPerBatch);
    const std::size_t each = calls_.state_bytes + kTableBytesPerGroup;
    const std::span<const std::uint32_t> sizes = row_sizes_.span();
    if (std::reduce(&sizes[begin], sizes.data() + sizes.size(), (sizes.size() - begin) * each,
                    std::plus<std::size_t>()) <= most)
        return sizes.size();
    std::size_t end = begin;
    for (std::size_t bytes = 0; end < sizes.size() && bytes < most; ++end) bytes += sizes[end] + each;
    return end;
}

bool HashedGroups::has_room(std::size_t begin, std::size_t end) {
    // Only a slice's last row can be huge. It would be in the table, and twice more on its way out.
    const std::size_t incoming = 3 * std::size_t{row_sizes_[end - 1]};
    return size() <= 1 || allowance_.covers(table_.bytes_to_add(end - begin) + grown_.bytes() +
                                            grown_.bytes() / 8 + incoming);
}

void HashedGroups::add(std::size_t begin, std::size_t end) {
    const Selection rows = all_rows(end).subspan(begin);
    std::array<std::byte*, kBatchRows> states;
    start_states(table_.find_or_add(*batch_, rows, states.data()), grown_);
    if (input_ == Input::kRows) return feed(states.data(), begin, end);
    if (calls_.calls.empty()) return;

    std::array<const std::byte*, kBatchRows> saved;
    const auto* bytes = batch_->column(calls_.key_columns.size()).data<std::string_view>();
    for (const RowIndex row : rows) saved[row] = reinterpret_cast<const std::byte*>(bytes[row].data());
    for (const HashedCalls::Call& call : calls_.calls)
        call.accumulator->merge_each(states.data(), call.offset, saved.data(), rows);
}

void HashedGroups::start_states(std::span<std::byte* const> groups, FreeListContext& memory) {
    for (const HashedCalls::Call& call : calls_.calls)
        call.accumulator->start_each(groups, call.offset, memory);
}

void HashedGroups::feed(std::byte* const* states, std::size_t begin, std::size_t end) {
    for (std::size_t i = 0; i < feeds_.size(); ++i) {
        const HashedCalls::Call& call = calls_.calls[i];
        call.accumulator->add_each(states, call.offset, feeds_[i].args(), feeds_[i].rows_between(begin, end));
    }
}

bool HashedGroups::can_stay_full(std::size_t end) const {
    constexpr std::size_t kPartLeftForGrowth = 64;
    return grown_.bytes() + row_sizes_[end - 1] <= allowance_.cap() / kPartLeftForGrowth;
}

std::size_t HashedGroups::pass_to(PartitionedRows& saved, std::size_t writer, std::size_t begin,
                                  std::size_t end) {
    Selection rows = all_rows(end).subspan(begin);
    std::array<std::byte*, kBatchRows> states;
    std::array<RowIndex, kBatchRows> strangers;
    if (size() > 0) {
        table_.find(*batch_, rows, states.data());
        RowIndex* next = strangers.data();
        for (const RowIndex row : rows) {
            *next = row;
            next += states[row] == nullptr;
        }
        rows = {strangers.data(), next};
    }
    passing_states_.clear();
    passing_states_.resize(rows.size() * calls_.state_bytes);
    std::array<std::byte*, kBatchRows> own;
    for (std::size_t i = 0; i < rows.size(); ++i)
        states[rows[i]] = own[i] = passing_states_.data() + i * calls_.state_bytes;
    start_states({own.data(), rows.size()}, passing_grown_);
    feed(states.data(), begin, end);
    if (rows.empty()) return end - begin;

    HashedKeys keys;
    keys.assign(*batch_, calls_.key_columns, rows, depth_);
    saved_.set_size(batch_->size());
    for (std::size_t i = 0; i < keys.columns().size(); ++i) saved_.lend(i, *keys.columns()[i]);
    save(states.data(), rows, keys.hashes(), saved, writer);
    passing_grown_.reset();
    return end - begin - rows.size();
}

void HashedGroups::move_to(PartitionedRows& saved, std::size_t writer) {
    const std::size_t most = rows_per_batch(saved_.column_count());
    for (std::span<const GroupTable::Group> rest = table_.groups(); !rest.empty();) {
        const std::span<const GroupTable::Group> groups = rest.first(std::min(rest.size(), most));
        rest = rest.subspan(groups.size());
        std::array<std::uint64_t, kBatchRows> hashes;
        for (std::size_t i = 0; i < groups.size(); ++i) hashes[i] = table_.hash_of(groups[i]);
        saved_.set_size(groups.size());
        show_keys(groups, saved_);
        save(groups.data(), all_rows(groups.size()), hashes.data(), saved, writer);
    }
    clear(depth_);
}

void HashedGroups::save(std::byte* const* states, Selection rows, const std::uint64_t* hashes,
                        PartitionedRows& saved, std::size_t writer) {
    if (calls_.calls.empty()) return saved.add(writer, saved_, rows, hashes);
    std::array<std::size_t, kBatchRows> sizes;
    for (const RowIndex row : rows) sizes[row] = 0;
    for (const HashedCalls::Call& call : calls_.calls)
        call.accumulator->measure_each(states, call.offset, sizes.data(), rows);

    Vector& column = saved_.fill(saved_.column_count() - 1);
    column.reset(saved_.size());
    while (!rows.empty()) {
        std::size_t count = 0;
        std::size_t bytes = 0;
        while (count < rows.size() && bytes < kBytesPerBatch / 4) bytes += sizes[rows[count++]];
        if (bytes > saved_states_.capacity()) saved_states_.release();
        saved_states_.resize(bytes);

        std::array<std::byte*, kBatchRows> targets;
        auto* values = column.data<std::string_view>();
        std::byte* next = saved_states_.data();
        for (const RowIndex row : rows.first(count)) {
            values[row] = {reinterpret_cast<const char*>(next), sizes[row]};
            targets[row] = std::exchange(next, next + sizes[row]);
        }
        for (const HashedCalls::Call& call : calls_.calls)
            call.accumulator->save_each(states, call.offset, targets.data(), rows.first(count));
        saved.add(writer, saved_, rows.first(count), hashes);
        rows = rows.subspan(count);
    }
    if (saved_states_.bytes() > kBytesPerBatch) saved_states_.release();
}

void HashedGroups::clear(std::size_t depth) {
    depth_ = depth;
    finished_ = 0;
    table_.clear(depth);
    grown_.reset();
}

void HashedGroups::show_keys(std::span<const GroupTable::Group> groups, Batch& batch) const {
    std::array<RowPointer, kBatchRows> keys;
    for (std::size_t i = 0; i < groups.size(); ++i) keys[i] = table_.keys_of(groups[i]);
    for (const Field& field : table_.key_layout().fields())
        field.decode({keys.data(), groups.size()}, batch.fill(field.index));
}

Batch* HashedGroups::next_results() {
    std::span<const GroupTable::Group> groups = table_.groups().subspan(finished_);
    if (groups.empty()) return nullptr;
    groups = groups.first(std::min(groups.size(), rows_per_batch(output_.column_count())));
    output_.set_size(groups.size());
    results_.reset();
    show_keys(groups, output_);
    for (std::size_t column = calls_.key_columns.size(); const HashedCalls::Call& call : calls_.calls)
        call.accumulator->finish_each(groups, call.offset, output_.fill(column++), results_);
    finished_ += groups.size();
    return &output_;
}

}  // namespace sortie::engine
