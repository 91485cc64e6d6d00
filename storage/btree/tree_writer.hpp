#pragma once

// Inserts into and erases from one B-tree.
//
// An entry that belongs after all others goes straight to the last leaf, and when that is full
// starts a new one instead of splitting it in half. So sorted input builds a packed tree with no
// search, and CREATE INDEX needs no loader of its own. A node is freed when it is empty, and never
// merged; VACUUM packs the tree again.

#include "storage/btree/tree_cursor.hpp"
#include "storage/heap/heap_page.hpp"
#include "storage/pager/segment_writer.hpp"

#include <optional>

namespace sortie::engine {

class TreeWriter {
public:
    TreeWriter(WriteTransaction& transaction, SegmentId index) : pages_(transaction, index) {}

    /// With `unique`, returns false and changes nothing if another entry has the same keys.
    bool insert(std::string_view entry, bool unique);
    void erase(std::string_view entry);
    /// The row of an entry that has the same keys. For a unique index.
    std::optional<RowId> find(std::string_view entry) const;

private:
    /// Finds where an entry belongs, and pins that leaf for changing.
    Pin open_leaf(std::string_view entry);
    void split_upwards(Pin pin, std::size_t position, std::string_view entry);
    std::string split(TreeNode node, std::size_t position, std::string_view entry, bool is_append);

    SegmentWriter pages_;
    TreeCursor::Path path_;
    PageNumber leaf_page_ = kNoPage;
    /// The last leaf, if the previous insert went there.
    Pin last_leaf_;
    /// The leaf of the previous change, if that was an erase. The next is often there too.
    Pin erased_leaf_;
};

}  // namespace sortie::engine
