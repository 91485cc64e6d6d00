#pragma once

#include "executor/aggregate/hashed_calls.hpp"
#include "executor/hash/group_table.hpp"
#include "executor/spill/partitioned_rows.hpp"
#include "memory/free_list_context.hpp"

namespace sortie::engine {

/// One worker's table of groups, with their states.
class HashedGroups {
public:
    enum class Input : std::uint8_t { kRows, kSavedGroups };

    HashedGroups(const HashedCalls& calls, Input input, std::size_t share, Context& parent, Context& batches);

    /// Moves to the next batch of input.
    void start(Batch& batch);
    /// The end of the batch's rows from `begin` that are few enough to add between two calls of has_room().
    std::size_t end_of_slice(std::size_t begin) const;
    /// Whether the table may take a slice. If not, move its groups out. One group always has room to grow.
    bool has_room(std::size_t begin, std::size_t end);
    void add(std::size_t begin, std::size_t end);
    /// Whether a table that has no room may yet take that slice through pass_to(): its states hardly grow.
    bool can_stay_full(std::size_t end) const;
    /// In place of add(): adds the rows whose groups it has, and returns how many. Each other row is saved as
    /// a group of its own.
    std::size_t pass_to(PartitionedRows& saved, std::size_t writer, std::size_t begin, std::size_t end);

    /// Saves every group, and forgets them.
    void move_to(PartitionedRows& saved, std::size_t writer);
    /// Forgets every group. The next ones are for partitions of this depth.
    void clear(std::size_t depth);

    std::size_t size() const { return table_.groups().size(); }
    std::size_t granted_bytes() const { return allowance_.granted(); }
    /// The results, in the order that the groups were found. Null at the end.
    Batch* next_results();

private:
    void start_states(std::span<std::byte* const> groups, FreeListContext& memory);
    void feed(std::byte* const* states, std::size_t begin, std::size_t end);
    /// The keys of `rows` are in saved_ already.
    void save(std::byte* const* states, Selection rows, const std::uint64_t* hashes, PartitionedRows& saved,
              std::size_t writer);
    void show_keys(std::span<const GroupTable::Group> groups, Batch& batch) const;

    const HashedCalls& calls_;
    Input input_;
    std::size_t depth_ = 0;
    Allowance allowance_;
    /// For the states that grow. They own nothing outside it, and so need no destroying.
    FreeListContext grown_;
    GroupTable table_;

    Batch* batch_ = nullptr;
    RowPacker input_packer_;
    /// For each row of the batch, the bytes that it could add to the table.
    Array<std::uint32_t> row_sizes_;
    std::vector<RowFeed> feeds_;

    Array<std::byte> passing_states_;
    FreeListContext passing_grown_;
    Array<std::byte> saved_states_;
    Batch saved_;

    std::size_t finished_ = 0;
    Batch output_;
    GenerationContext results_;
};

}  // namespace sortie::engine
