// Finds the cheapest way to join a graph's relations.
//
// The best plan for a set of relations is made of the best plans for two parts of it, so dynamic programming
// over the subsets finds it, bushy or not. Their number doubles with each relation. So where there are more
// than a dozen, the pairs that give the fewest rows are joined first, until nine parts are left.
#pragma once

#include <deque>

#include "planner/optimizer/join_costs.hpp"

namespace sortie::engine {

class JoinSearch {
public:
    JoinSearch(JoinCosts& costs, std::size_t relations, const Interrupt& interrupt)
        : costs_(costs), relations_(relations), interrupt_(interrupt) {}

    // The trees last as long as the search.

    const JoinTree& cheapest();
    /// One that keeps the order of this relation's rows, by looking up all the others. Null if there is none.
    const JoinTree* lookups_from(std::size_t relation);

private:
    using Parts = std::vector<const JoinTree*>;

    void join_greedily(Parts& parts);
    /// Null if it would take a join that no condition calls for, and those are not allowed.
    const JoinTree* join_all_ways(const Parts& parts, bool allows_unrelated);
    /// With whichever on the right is cheaper. Leaves `best` alone unless that beats it.
    void try_pair(const JoinTree& first, const JoinTree& second, bool allows_unrelated, JoinTree& best);

    JoinCosts& costs_;
    std::size_t relations_;
    const Interrupt& interrupt_;
    std::deque<JoinTree> trees_;
};

}  // namespace sortie::engine
