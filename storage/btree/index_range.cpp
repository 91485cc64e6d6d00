#include "storage/btree/index_range.hpp"

#include "storage/btree/index_key.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kTextEndBytes = 2;

/// The first string that does not begin with this one, which has a byte below the highest.
std::string successor_of(std::string bytes) {
    while (bytes.back() == kAfterEverything) bytes.pop_back();
    ++reinterpret_cast<unsigned char&>(bytes.back());
    return bytes;
}

}  // namespace

bool EntryBounds::assign(const IndexRange& range, const Table& table, const Index& index) {
    // False for a NULL, which appends nothing.
    const auto append = [&](std::string& out, std::size_t key, const Value& value) {
        if (!is_null(value))
            append_key(out, table.columns[index.keys[key].column].type, index.keys[key].direction, value);
        return !is_null(value);
    };
    low.clear();
    const std::size_t next = range.equal.size();
    for (std::size_t key = 0; key < next; ++key) {
        if (append(low, key, range.equal[key])) continue;
        if (!range.matches_null[key]) return false;
        low += null_marker(index.keys[key].direction);
    }
    const std::size_t prefix_bytes = low.size();
    high = low;

    if (range.prefix) {
        if (!append(low, next, *range.prefix)) return false;
        low.resize(low.size() - kTextEndBytes);
        high = successor_of(low);
    } else if (range.lower || range.upper || range.skips_nulls) {
        const auto append_bound = [&](std::string& out, const IndexRange::Bound& bound) {
            std::size_t count = 0;
            while (count < bound.values.size() && append(out, next + count, bound.values[count])) ++count;
            return count > 0;
        };
        const bool descending = index.keys[next].direction.descending;
        const auto& first = descending ? range.upper : range.lower;
        const auto& last = descending ? range.lower : range.upper;
        if ((first && !append_bound(low, *first)) || (last && !append_bound(high, *last))) return false;
        if (!first || !first->inclusive) low += first ? kAfterEverything : kValueMarker;
        if (!last || last->inclusive) high += last ? kAfterEverything : static_cast<char>(kValueMarker + 1);
    } else {
        high += kAfterEverything;
    }

    const auto just_after = [&](const Value& value) {
        std::string place = low.substr(0, prefix_bytes);
        if (!append(place, next, value)) place += null_marker(index.keys[next].direction);
        return place + kAfterEverything;
    };
    if (range.after) low = std::max(low, just_after(*range.after));
    if (range.through) high = std::min(high, just_after(*range.through));
    return low < high;
}

}  // namespace sortie::engine
