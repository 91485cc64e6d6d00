#pragma once

#include "executor/expr/environment.hpp"
#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

/// What every part of a hash or sweep join needs to know of it.
struct JoinShape {
    JoinShape(const PhysicalPlan& node, const Environment& environment);

    /// Whether a NULL among its keys keeps this row from matching anything.
    bool has_null_key(std::span<const Vector* const> keys, std::size_t row) const {
        for (std::size_t key = 0; key < keys.size(); ++key) {
            if (keys[key]->is_null(row) && !join.keys[key].nulls_match) return true;
        }
        return false;
    }

    /// Those of a batch's rows that have no such key. They may be written to `out`.
    Selection rows_that_can_match(std::span<const Vector* const> keys, std::size_t rows, RowIndex* out) const;

    /// Whether a right row has matched. Workers set it at the same time.
    std::atomic_ref<std::byte> matched_flag(RowPointer row) const {
        return std::atomic_ref(const_cast<std::byte*>(row)[matched_offset]);
    }

    const PhysicalPlan& plan;
    const Join& join;
    /// It outputs no pairs: only, at the end, the right rows that did or did not match.
    bool only_flags_right;
    /// Whether a side's rows can be output without a partner.
    bool keeps_left;
    bool keeps_right;

    std::vector<std::size_t> left_keys;
    std::vector<std::size_t> right_keys;
    std::vector<Type> left_types;
    /// The right input's columns. For a hash join, then a word that links the row to the next in its chain,
    /// then, if it keeps_right, whether the row has matched. Until the row is in a chain, that word holds its
    /// hash.
    std::vector<Type> stored_types;
    RowLayout stored_layout;
    std::vector<Field> key_fields;
    std::size_t link_offset = 0;
    std::size_t matched_offset = 0;
    /// There is one key, an integer that does not match NULL.
    bool has_integer_key;
};

}  // namespace sortie::engine
