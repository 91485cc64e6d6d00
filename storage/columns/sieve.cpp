#include "storage/columns/sieve.hpp"

namespace sortie::engine {

void Sieve::add(const ColumnBounds& bounds, Type type) {
    // Without a bound, the widest range is the opposite of an empty one.
    const ColumnSummary empty = empty_summary();
    tests_.push_back({bounds, is_null(bounds.least) ? empty.greatest : key_prefix(type, bounds.least),
                      is_null(bounds.greatest) ? empty.least : key_prefix(type, bounds.greatest)});
}

bool Sieve::admits(GroupReader& reader) const {
    return std::ranges::all_of(tests_, [&](const Test& test) {
        const ColumnSummary summary = reader.summary(test.bounds.column);
        if (test.bounds.wants_nulls && summary.nulls > 0) return true;
        return test.bounds.wants_values && summary.nulls < reader.group().rows &&
               test.least <= summary.greatest && summary.least <= test.greatest;
    });
}

Selection Sieve::sift(GroupReader& reader, Selection rows, RowIndex* out) const {
    const Selection offered = rows;
    for (const Test& test : tests_) {
        const ColumnBounds& bounds = test.bounds;
        if (!reader.has_column(bounds.column)) continue;
        const Piece piece = reader.piece(bounds.column);
        if (bounds.wants_nulls && piece.nulls() > 0) continue;
        if (!bounds.wants_values) return {};
        rows = piece.keep_between(bounds.least, bounds.greatest, rows, out);
        if (rows.empty()) return rows;
    }
    // A whole vector decodes quicker than most of one.
    const bool keeps_most = rows.size() > offered.size() - offered.size() / 8;
    return keeps_most && is_every_row(offered, reader.entry().rows) ? offered : rows;
}

}  // namespace sortie::engine
