#pragma once

// A table, a view, a collation or a sequence as bytes, to be kept in a segment of its own.

#include "memory/array.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {

class Snapshot;

Array<std::byte> describe(const Table& table, Context& context);
Array<std::byte> describe(const View& view, Context& context);
Array<std::byte> describe(const StoredCollation& collation, Context& context);

Array<std::byte> describe(const Sequence& sequence, Context& context);

/// These throw XX001 for bytes that are malformed. The statistics come with no more than `most_values`.
Table read_table(const Snapshot& snapshot, SegmentId description, std::size_t most_values);
View read_view(const Snapshot& snapshot, SegmentId description);
StoredCollation read_collation(const Snapshot& snapshot, SegmentId description);
Sequence read_sequence(const Snapshot& snapshot, SegmentId description);

}  // namespace sortie::engine
