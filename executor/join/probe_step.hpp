// The operators that give a join's rows.
#pragma once

#include "executor/join/join_probe.hpp"
#include "executor/join/join_rows.hpp"
#include "executor/spill/partition_reader.hpp"

namespace sortie::engine {

/// What each left row has matched in earlier tables, in two bits. Thread-safe.
class MatchMemory {
public:
    MatchMemory(std::size_t rows, Context& context) : bits_(context) { bits_.assign(rows / 4 + 1, 0); }

    Match get(std::size_t row) const {
        return static_cast<Match>(byte_of(row).load(std::memory_order_relaxed) >> shift(row) & 3);
    }

    void add(std::size_t row, Match match) {
        if (match == Match::kNone) return;
        byte_of(row).fetch_or(static_cast<std::uint8_t>(static_cast<unsigned>(match) << shift(row)),
                              std::memory_order_relaxed);
    }

private:
    static std::size_t shift(std::size_t row) { return row % 4 * 2; }
    std::atomic_ref<std::uint8_t> byte_of(std::size_t row) const { return std::atomic_ref(bits_[row / 4]); }

    Array<std::uint8_t> bits_;
};

/// One table, and what the left rows that meet it must know.
struct ProbeTask {
    const JoinShape& join;
    /// Of the whole right input.
    KeyFacts right = {};
    /// Set if the same left rows meet several tables. They then come from a PartitionReader.
    MatchMemory* memory = nullptr;
    bool is_last_table = true;
};

/// Looks up the rows of the lane.
OperatorPtr make_probe(const ProbeTask& task, std::unique_ptr<Candidates> candidates, Lane left,
                       Environment& environment);
/// Of the stored right rows that `stored` gives, those that are output alone: with no match, or for a semi
/// join with one.
OperatorPtr make_right_rows(const JoinShape& join, OperatorPtr stored, Environment& environment);

}  // namespace sortie::engine
