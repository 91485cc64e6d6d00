// Finds the group of each row of a batch, by its keys.
//
// A group is some bytes for the owner's use, its hash, and its keys as a packed row. The table is an array
// of words, each a pointer to a group under 16 more bits of its hash, searched in a line. A batch goes
// through it in passes: fetch all the words, then all the groups, then compare a key at a time. So the cache
// misses of a pass overlap, and no loop chooses among types.
//
// Keys often have few possible values. Their groups are then also kept in a plain array (direct_groups.hpp).
#pragma once

#include "executor/hash/direct_groups.hpp"
#include "executor/hash/hashed_keys.hpp"
#include "executor/runtime/row_packer.hpp"
#include "memory/generation_context.hpp"

namespace sortie::engine {

class GroupTable {
public:
    /// Points at the owner's bytes, which are aligned to 8.
    using Group = std::byte*;

    /// The keys are these `key_columns` of batches with these `types`. `share` only tunes the sizes.
    GroupTable(std::span<const Type> types, std::vector<std::size_t> key_columns, std::size_t own_bytes,
               Context& parent, std::size_t share);

    /// Sets found[row] for each of `rows`. Returns the groups that it added, whose own bytes are not set.
    std::span<const Group> find_or_add(Batch& batch, Selection rows, Group* found);
    /// The same, but a row that has no group gets null.
    void find(Batch& batch, Selection rows, Group* found) { look_up(batch, rows, found, false); }

    /// Forgets every group. The hashes of the next ones have this seed.
    void clear(std::uint64_t seed);

    /// In the order that they were added.
    std::span<const Group> groups() const { return groups_.span(); }
    std::uint64_t hash_of(Group group) const { return load<std::uint64_t>(group + own_bytes_); }
    RowPointer keys_of(Group group) const { return group + own_bytes_ + sizeof(std::uint64_t); }
    const RowLayout& key_layout() const { return packer_.layout(); }

    /// What the table would hold at its peak if it took this many more small groups.
    std::size_t bytes_to_add(std::size_t groups) const;

private:
    void look_up(Batch& batch, Selection rows, Group* found, bool may_add);
    void probe(Batch& batch, Selection rows, Group* found, bool may_add);
    void make_room(std::size_t groups);

    std::vector<std::size_t> key_columns_;
    RowPacker packer_;
    std::size_t own_bytes_;
    std::size_t block_bytes_;
    std::uint64_t seed_ = 0;
    GenerationContext chunks_;
    Array<Group> groups_;
    Array<std::uint64_t> slots_;

    bool has_integer_key_;
    DirectGroups direct_;
};

}  // namespace sortie::engine
