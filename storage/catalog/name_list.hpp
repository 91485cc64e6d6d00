#pragma once

// The part of the catalog that is always in memory: some thirty bytes for each name. The rest is
// read when it is wanted.

#include <memory>
#include <span>
#include <string_view>

#include "memory/array.hpp"
#include "storage/buffer/page.hpp"

namespace sortie::engine {

class DescriptionCache;

enum class NameKind : std::uint8_t { kTable, kView, kIndex, kCollation, kSequence };

/// The names of one snapshot's tables, views, indexes, collations and sequences, which share one space. A
/// writer makes a new list.
class NameList {
public:
    struct Entry {
        /// Where it is described. An index is part of its table's description.
        SegmentId description;
        NameKind kind;
        /// That of the list in which the description last changed.
        std::uint64_t version;
        std::size_t name_start;
        std::size_t name_length;
    };

    NameList(std::shared_ptr<DescriptionCache> cache, Context& context);
    /// A copy without the names that lead to one description.
    NameList(const NameList& old, SegmentId left_out);

    void add(std::string_view name, NameKind kind, SegmentId description);
    /// After the last add().
    void finish();

    /// Null if there is none.
    const Entry* find(std::string_view name) const;
    /// In the order of their names.
    std::span<const Entry> entries() const { return entries_.span(); }
    std::string_view name_of(const Entry& entry) const {
        return {text_.data() + entry.name_start, entry.name_length};
    }

    /// No other list of the database has had it.
    std::uint64_t version() const { return version_; }
    DescriptionCache& cache() const { return *cache_; }

private:
    std::shared_ptr<DescriptionCache> cache_;
    Context& context_;
    std::uint64_t version_;
    Array<Entry> entries_;
    /// How many of the first entries are in order.
    std::size_t sorted_ = 0;
    Array<char> text_;
};

}  // namespace sortie::engine
