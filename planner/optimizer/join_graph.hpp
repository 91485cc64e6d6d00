// A tree of joins taken apart, so that it can be put together in any order that gives the same rows.
//
// The inputs of inner joins become *relations*, and their conditions *predicates*. The right input of a left,
// semi, anti, mark or as-of join is a relation too, but an *attached* one: it keeps its join, and can be
// joined, as the right side, to any set of relations that has those which the join reads.
#pragma once

#include <bitset>

#include "planner/plan/conditions.hpp"

namespace sortie::engine {

inline constexpr std::size_t kMostRelations = 256;
using RelationSet = std::bitset<kMostRelations>;

inline bool includes(const RelationSet& set, const RelationSet& part) { return (part & ~set).none(); }

struct JoinGraph {
    struct Relation {
        Plan plan;
        std::optional<Join> attachment = {};
        std::optional<ColumnId> mark = {};
        /// For an attached one: what it must be joined to.
        RelationSet needs = {};
    };
    struct Predicate {
        Expression condition;
        RelationSet needs;
    };
    /// Columns that inner joins equate. Any two of them make a key, whether the query says so or not.
    using Equals = std::vector<std::pair<std::size_t, Expression>>;

    /// Takes the plan, for which is_join_tree() holds.
    JoinGraph(Plan plan, const Query& query);

    RelationSet relations_read(const Expression& expression) const;

    std::vector<Relation> relations;
    std::vector<Predicate> predicates;
    /// Each has at most one column of any relation.
    std::vector<Equals> classes;
    /// The columns that were computed between the joins, and now must be above them.
    Substitutions computed;
    std::map<ColumnId, std::size_t> relation_of;
};

/// Whether it is a join, perhaps under a Filter.
bool is_join_tree(const Plan& plan);

}  // namespace sortie::engine
