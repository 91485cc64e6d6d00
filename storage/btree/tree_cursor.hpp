#pragma once

#include <boost/container/static_vector.hpp>

#include "storage/btree/tree_node.hpp"

namespace sortie::engine {

/// A way from the root of a B-tree to one leaf, which it keeps pinned. Leaves have no links to
/// their neighbours, because copy-on-write makes every link one more page to write.
class TreeCursor {
public:
    struct Step {
        PageNumber page;
        /// Which child was taken, and whether it was the last.
        std::size_t child;
        bool is_last;
    };
    using Path = boost::container::static_vector<Step, TreeNode::kMaxHeight>;

    TreeCursor(SegmentReader reader, SegmentId index) : reader_(std::move(reader)), index_(index) {}

    /// Goes to the leaf where `key` belongs. False if the tree is empty.
    bool seek(std::string_view key);
    /// Goes to a neighbouring leaf. False if there is none.
    bool step(bool backward);

    TreeNode leaf() const { return TreeNode(leaf_.data()); }
    PageNumber leaf_page() const { return leaf_page_; }
    /// The nodes above the leaf, root first.
    const Path& path() const { return path_; }

private:
    template <class Choose>
    void descend(PageNumber page, Choose choose);

    SegmentReader reader_;
    SegmentId index_;
    Path path_;
    std::size_t root_level_ = 0;
    Pin leaf_;
    PageNumber leaf_page_ = kNoPage;
};

}  // namespace sortie::engine
