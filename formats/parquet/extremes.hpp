// The least and the greatest value of a chunk that is being written, for its statistics.
#pragma once

#include "formats/parquet/pieces.hpp"

namespace sortie::engine::parquet {

struct Extremes {
    std::string least;
    std::string greatest;
};

/// Nothing if the values have no order, or there are none. A long text gives a shorter bound.
std::optional<Extremes> find_extremes(const SchemaElement& leaf, std::span<const Segment> segments);

}  // namespace sortie::engine::parquet
