#include "storage/btree/tree_cursor.hpp"

namespace sortie::engine {

template <class Choose>
void TreeCursor::descend(PageNumber page, Choose choose) {
    for (;;) {
        Pin pin = reader_.fetch(page);
        const TreeNode node = checked_node(pin, index_);
        if (path_.empty()) root_level_ = node.level();
        if (node.level() + path_.size() != root_level_)
            fail_damaged("the levels of an index are out of order");
        if (node.level() == 0) {
            leaf_ = std::move(pin);
            leaf_page_ = page;
            return;
        }
        const std::size_t child = choose(node);
        path_.push_back({page, child, child + 1 == node.size()});
        page = node.child(child);
    }
}

bool TreeCursor::seek(std::string_view key) {
    path_.clear();
    if (reader_.segment().pages == 0) return false;
    descend(reader_.segment().anchor, [&](TreeNode node) { return node.child_for(key); });
    return true;
}

bool TreeCursor::step(bool backward) {
    while (!path_.empty() && (backward ? path_.back().child == 0 : path_.back().is_last)) path_.pop_back();
    if (path_.empty()) return false;
    const Step turn = path_.back();
    path_.pop_back();
    descend(turn.page, [&, turned = false](TreeNode node) mutable {
        if (!std::exchange(turned, true)) return backward ? turn.child - 1 : turn.child + 1;
        return backward ? node.size() - 1 : 0;
    });
    return true;
}

}  // namespace sortie::engine
