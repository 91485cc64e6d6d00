#include "executor/join/reach_tree.hpp"

#include <bit>

#include "types/ordering.hpp"

namespace sortie::engine {

ReachTree::ReachTree(const RowStore& rows, const Field& field, bool reaches_down, std::size_t bytes,
                     const Workspace& workspace)
    : field_(field),
      flip_(reaches_down ? ~std::uint64_t{0} : 0),
      leaves_(std::bit_ceil((rows.size() >> leaf_bits_) + 1)),
      nodes_(workspace.context) {
    for (; leaves_ > 1 && 2 * leaves_ * sizeof(std::uint64_t) > bytes; leaves_ /= 2) ++leaf_bits_;
    nodes_.assign(2 * leaves_, 0);

    const std::size_t rows_per_task = std::max(Crew::kRowsPerThread, std::size_t{1} << leaf_bits_);
    workspace.whole_crew()
        .for_rows(rows.size())
        .for_each(rows.size() / rows_per_task + 1, [&](std::size_t task) {
            RowStore::Cursor cursor(rows);
            for (std::size_t at = task * rows_per_task;
                 at < std::min((task + 1) * rows_per_task, rows.size()); ++at) {
                std::uint64_t& furthest = nodes_[leaves_ + (at >> leaf_bits_)];
                furthest = std::max(furthest, word_of(cursor.row(at)));
            }
        });
    for (std::size_t node = leaves_ - 1; node > 0; --node)
        nodes_[node] = std::max(nodes_[2 * node], nodes_[2 * node + 1]);
}

std::uint64_t ReachTree::word_of(RowPointer row) const {
    return field_.is_null(row)
               ? 0
               : field_.with_reader([&](auto read) { return leading_word(read(row)); }) ^ flip_;
}

std::uint64_t ReachTree::word_of(const Vector& values, std::size_t row) const {
    return with_form(values.type().form(), [&]<class T>(T) { return leading_word(values.data<T>()[row]); }) ^
           flip_;
}

std::size_t ReachTree::next_leaf(std::size_t leaf, std::uint64_t word) const {
    std::size_t node = leaves_ + leaf;
    while (nodes_[node] < word) {
        node = (node >> std::countr_one(node)) + 1;  // the largest subtree that starts right after it
        if (node == 1) return leaves_;
    }
    while (node < leaves_) node = 2 * node + (nodes_[2 * node] < word);
    return node - leaves_;
}

std::size_t ReachTree::find(RowRange positions, std::uint64_t word, RowStore::Cursor& rows) const {
    for (std::size_t at = positions.begin; at < positions.end;) {
        const std::size_t leaf = next_leaf(at >> leaf_bits_, word);
        const std::size_t end = std::min((leaf + 1) << leaf_bits_, positions.end);
        for (at = std::max(at, leaf << leaf_bits_); at < end; ++at) {
            if (word_of(rows.row(at)) >= word) return at;
        }
    }
    return positions.end;
}

}  // namespace sortie::engine
