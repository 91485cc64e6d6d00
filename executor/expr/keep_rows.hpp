#pragma once

#include "types/vector.hpp"

namespace sortie::engine {

/// Writes those of `rows` that pass `keep` to `out`, which may be where they are now.
template <class Keep>
Selection keep_rows(Selection rows, Array<RowIndex>& out, Keep keep) {
    if (out.size() < rows.size()) out.resize(rows.size());
    RowIndex* kept = out.data();
    for (const RowIndex row : rows) {
        *kept = row;
        kept += keep(row);
    }
    return {out.data(), kept};
}

}  // namespace sortie::engine
