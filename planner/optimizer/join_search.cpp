#include "planner/optimizer/join_search.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostParts = 12;
// Greedy steps have then already settled some of the plan, and every pair takes longer to price.
constexpr std::size_t kMostPartsOfMany = 9;

/// Where nearly all are tied to each other, there are ten times as many ways to try as in a star.
bool are_dense(std::span<const JoinTree* const> parts) {
    std::size_t ties = 0;
    for (const JoinTree* first : parts) {
        for (const JoinTree* second : parts)
            ties += first != second && (first->neighbours & second->set).any();
    }
    return ties > 3 * parts.size();
}

}  // namespace

const JoinTree& JoinSearch::cheapest() {
    Parts parts;
    for (std::size_t i = 0; i < relations_; ++i) parts.push_back(&costs_.leaf(i));
    join_greedily(parts);
    const JoinTree* best = join_all_ways(parts, false);
    return best ? *best : *join_all_ways(parts, true);
}

void JoinSearch::try_pair(const JoinTree& first, const JoinTree& second, bool allows_unrelated,
                          JoinTree& best) {
    const bool forward = costs_.can_join(first, second);
    const bool backward = costs_.can_join(second, first);
    if (!allows_unrelated && forward && backward && (first.neighbours & second.set).none()) return;
    const auto consider = [&](const JoinTree& left, const JoinTree& right) {
        if (left.cost >= best.cost) return;
        const JoinTree tree = costs_.join(left, right, best.rows);
        if (!best.left || tree.cost < best.cost) best = tree;
    };
    if (forward) consider(first, second);
    if (backward) consider(second, first);
}

void JoinSearch::join_greedily(Parts& parts) {
    // Of the pairs that have been priced.
    std::map<std::pair<const JoinTree*, const JoinTree*>, double> rows;
    const bool are_many = parts.size() > kMostParts || (parts.size() > kMostPartsOfMany && are_dense(parts));
    for (bool allows_unrelated = false; are_many && parts.size() > kMostPartsOfMany;) {
        interrupt_.check();
        std::optional<std::pair<std::size_t, std::size_t>> best;
        double fewest = HUGE_VAL;
        for (std::size_t i = 0; i < parts.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                const auto [known, is_new] = rows.try_emplace({parts[j], parts[i]});
                JoinTree tree;
                if (is_new) try_pair(*parts[j], *parts[i], allows_unrelated, tree);
                if (is_new) known->second = tree.left ? tree.rows : HUGE_VAL;
                if (known->second >= fewest) continue;
                fewest = known->second;
                best = {j, i};
            }
        }
        if (!best) {
            allows_unrelated = true;
            rows.clear();
            continue;
        }
        try_pair(*parts[best->first], *parts[best->second], true, trees_.emplace_back());
        const auto is_gone = [&](const JoinTree* part) {
            return part == parts[best->first] || part == parts[best->second];
        };
        std::erase_if(
            rows, [&](const auto& pair) { return is_gone(pair.first.first) || is_gone(pair.first.second); });
        parts[best->first] = &trees_.back();
        parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(best->second));
    }
}

const JoinTree* JoinSearch::join_all_ways(const Parts& parts, bool allows_unrelated) {
    // By a bit for each part. A subset's number is above those of its own subsets.
    std::vector<const JoinTree*> best(std::size_t{1} << parts.size());
    for (std::size_t i = 0; i < parts.size(); ++i) best[std::size_t{1} << i] = parts[i];
    for (std::size_t subset = 1; subset < best.size(); ++subset) {
        if (best[subset] != nullptr) continue;
        if (subset % 256 == 0) interrupt_.check();
        JoinTree tree;
        // Each split once: the highest part is always in the second half.
        const std::size_t lower = subset ^ std::bit_floor(subset);
        for (std::size_t first = lower; first > 0; first = (first - 1) & lower) {
            if (best[first] && best[subset ^ first])
                try_pair(*best[first], *best[subset ^ first], allows_unrelated, tree);
        }
        if (tree.left) best[subset] = &trees_.emplace_back(tree);
    }
    return best.back();
}

const JoinTree* JoinSearch::lookups_from(std::size_t relation) {
    const JoinTree* tree = &costs_.leaf(relation);
    for (std::size_t joined = 1; joined < relations_; ++joined) {
        JoinTree best;
        for (std::size_t i = 0; i < relations_; ++i) {
            if (tree->set[i] || !costs_.can_join(*tree, costs_.leaf(i))) continue;
            const JoinTree next = costs_.look_up(*tree, costs_.leaf(i));
            if (next.cost < HUGE_VAL && (!best.left || next.rows < best.rows)) best = next;
        }
        if (!best.left) return nullptr;
        tree = &trees_.emplace_back(best);
    }
    return tree;
}

}  // namespace sortie::engine
