// Up to a batch of integers, in whichever of three encodings is smallest. Every other type is built on it.
//
//   packed       | header | each value |
//   dictionary   | header | each distinct value | a code for each row |
//   runs         | header | each run's value | where each run ends |
//
// All three are bit-packed. A value is stored as its distance from the least, in steps of their common
// factor, so a constant takes no bits, and timestamps in whole seconds none for their microseconds.
#pragma once

#include "storage/columns/group_bytes.hpp"

namespace sortie::engine {

/// Both ends are included.
struct IntegerRange {
    std::int64_t least = INT64_MIN;
    std::int64_t greatest = INT64_MAX;
};

struct StreamHeader {
    IntegerRange range;
    std::uint64_t step = 1;
    /// Of a dictionary, or the runs.
    std::uint16_t entries = 0;
    Encoding encoding = Encoding::kPacked;
    std::uint8_t width = 0;
    std::uint32_t unused = 0;
};
static_assert(std::has_unique_object_representations_v<StreamHeader>);

/// There is at least one value. Returns the header that it wrote.
StreamHeader append_integers(std::span<const std::int64_t> values, Array<std::byte>& out);

class IntegerStream {
public:
    /// `count` values lie at `offset`.
    IntegerStream(GroupBytes& bytes, std::size_t offset, std::size_t count);

    /// Where whatever follows it starts.
    std::size_t end() const { return second_offset_ + second_bytes_; }

    /// Sets out[i] to the value at rows[i]. The rows may be in any order.
    void read(Selection rows, std::int64_t* out) const;
    /// Those of `rows` whose values lie in `wanted`, or all if few would go. They may be written to `out`,
    /// which may be where they are.
    Selection keep_within(IntegerRange wanted, Selection rows, RowIndex* out) const;

private:
    void read_values(Selection positions, std::int64_t* out) const;
    void read_through_dictionary(Selection rows, std::int64_t* out) const;
    void read_runs(Selection rows, std::int64_t* out) const;

    GroupBytes& bytes_;
    std::size_t count_;
    StreamHeader header_;
    std::size_t values_offset_;
    std::size_t value_count_;
    /// The codes, or the ends of the runs.
    std::size_t second_offset_;
    std::size_t second_bytes_ = 0;
};

/// Whether the rows are 0, 1, ... count - 1.
inline bool is_every_row(Selection rows, std::size_t count) {
    return rows.size() == count && rows.data() == all_rows(0).data();
}

}  // namespace sortie::engine
