#include "storage/btree/tree_writer.hpp"

#include <algorithm>

#include "storage/btree/index_key.hpp"

namespace sortie::engine {
namespace {

std::string branch_entry(std::string_view separator, PageNumber child) {
    return std::string(separator).append(reinterpret_cast<const char*>(&child), sizeof child);
}

/// The shortest start of `right` that is above `left`. Where their keys differ it ends within the
/// keys, so all the entries that a unique key could have fall on one side of it.
std::string_view separator_between(std::string_view left, std::string_view right) {
    return right.substr(0,
                        static_cast<std::size_t>(std::ranges::mismatch(left, right).in2 - right.begin()) + 1);
}

}  // namespace

Pin TreeWriter::open_leaf(std::string_view entry) {
    last_leaf_ = {};
    erased_leaf_ = {};
    {
        TreeCursor cursor(pages_.reader(), pages_.id());
        leaf_page_ = cursor.seek(entry) ? cursor.leaf_page() : kNoPage;
        path_ = cursor.path();
    }
    if (leaf_page_ != kNoPage) return pages_.modify(leaf_page_);
    SegmentWriter::NewPage root = pages_.allocate();
    pages_.segment().anchor = leaf_page_ = root.number;
    return std::move(root.pin);
}

bool TreeWriter::insert(std::string_view entry, bool unique) {
    const auto follows = [&](TreeNode leaf) { return leaf.entry(leaf.size() - 1) < entry; };
    const bool is_append = last_leaf_ && follows(TreeNode(last_leaf_.data()));
    Pin pin = is_append ? std::move(last_leaf_) : open_leaf(entry);
    TreeNode leaf(pin.data());
    const std::size_t position = is_append ? leaf.size() : leaf.lower_bound(entry);
    const auto clashes = [&](std::size_t i) {
        return i < leaf.size() && keys_of(leaf.entry(i)) == keys_of(entry);
    };
    if (unique && (clashes(position - 1) || clashes(position))) return false;

    if (!leaf.insert(position, entry)) {
        split_upwards(std::move(pin), position, entry);
    } else if (is_append || std::ranges::all_of(path_, &TreeCursor::Step::is_last)) {
        last_leaf_ = std::move(pin);
    }
    return true;
}

std::optional<RowId> TreeWriter::find(std::string_view entry) const {
    TreeCursor cursor(pages_.reader(), pages_.id());
    if (!cursor.seek(entry)) return {};
    const TreeNode leaf = cursor.leaf();
    const std::size_t position = leaf.lower_bound(keys_of(entry));
    if (position == leaf.size() || keys_of(leaf.entry(position)) != keys_of(entry)) return {};
    return row_id_of(leaf.entry(position));
}

void TreeWriter::split_upwards(Pin pin, std::size_t position, std::string_view entry) {
    const bool is_append =
        position == TreeNode(pin.data()).size() && std::ranges::all_of(path_, &TreeCursor::Step::is_last);
    std::string rising = split(TreeNode(pin.data()), position, entry, is_append);
    for (; !path_.empty(); path_.pop_back()) {
        pin = pages_.modify(path_.back().page);
        TreeNode parent = checked_node(pin, pages_.id());
        if (parent.insert(path_.back().child + 1, rising)) return;
        rising = split(parent, path_.back().child + 1, rising, is_append);
    }
    const SegmentWriter::NewPage page = pages_.allocate();
    TreeNode root(page.pin.data());
    root.reset(TreeNode(pin.data()).level() + 1);
    root.insert(0, branch_entry({}, std::exchange(pages_.segment().anchor, page.number)));
    root.insert(1, rising);
}

/// Shares a full node's entries and a new one with a new right neighbour. Returns the parent's entry for it.
std::string TreeWriter::split(TreeNode node, std::size_t position, std::string_view entry, bool is_append) {
    const SegmentWriter::NewPage page = pages_.allocate();
    TreeNode right(page.pin.data());
    right.reset(node.level());
    const auto merged = [&](std::size_t i) { return i == position ? entry : node.entry(i - (i > position)); };
    const std::size_t count = node.size() + 1;

    std::size_t kept = count - 1;
    if (!is_append) {
        kept = 1;
        for (std::size_t bytes = merged(0).size(); kept < count - 1; ++kept) {
            bytes += merged(kept).size() + TreeNode::kSlotBytes;
            if (bytes > kPageBytes / 2 + merged(kept).size() / 2) break;
        }
    }
    for (std::size_t i = kept; i < count; ++i) right.insert(right.size(), merged(i));
    while (node.size() > kept - (position < kept)) node.erase(node.size() - 1);
    if (position < kept) node.insert(position, entry);

    const bool is_leaf = node.level() == 0;
    return branch_entry(
        is_leaf ? separator_between(node.entry(kept - 1), right.entry(0)) : right.separator(0), page.number);
}

void TreeWriter::erase(std::string_view entry) {
    const auto spans = [&](TreeNode leaf) {
        return leaf.entry(0) <= entry && entry <= leaf.entry(leaf.size() - 1);
    };
    Pin pin =
        erased_leaf_ && spans(TreeNode(erased_leaf_.data())) ? std::move(erased_leaf_) : open_leaf(entry);
    TreeNode node(pin.data());
    const std::size_t position = node.lower_bound(entry);
    if (position == node.size() || node.entry(position) != entry)
        fail_damaged("an index lacks the entry of a row");
    node.erase(position);
    if (node.size() > 0) {
        erased_leaf_ = std::move(pin);
        return;
    }
    for (PageNumber page = leaf_page_; node.size() == 0; path_.pop_back()) {
        pin = {};
        if (path_.empty()) return pages_.clear();
        pages_.release(std::exchange(page, path_.back().page));
        pin = pages_.modify(page);
        node = checked_node(pin, pages_.id());
        node.erase(path_.back().child);
    }
}

}  // namespace sortie::engine
