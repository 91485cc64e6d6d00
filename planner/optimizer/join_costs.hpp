// What it costs to join two sets of a graph's relations, and by which method.
#pragma once

#include "planner/estimate/estimator.hpp"
#include "planner/optimizer/join_graph.hpp"
#include "planner/physical/wish.hpp"

namespace sortie::engine {

/// One way to produce the join of some relations.
struct JoinTree {
    RelationSet set;
    /// The relations that some condition ties to these.
    RelationSet neighbours;
    double rows = 0;
    double width = 0;
    double cost = HUGE_VAL;

    /// A leaf has no inputs.
    std::size_t relation = 0;
    const JoinTree* left = nullptr;
    const JoinTree* right = nullptr;
    JoinMethod method = JoinMethod::kHashRight;
    /// For a semi join: the right input's distinct keys are looked up in the left, which is a leaf.
    bool is_driven_by_right = false;
};

class JoinCosts {
public:
    /// The relations have been estimated, and have these costs.
    JoinCosts(const JoinGraph& graph, std::span<const double> costs, bool may_use_indexes,
              Estimator& estimator);

    const JoinTree& leaf(std::size_t relation) const { return relations_[relation].leaf; }
    /// Whether they may be joined with `right` on the right.
    bool can_join(const JoinTree& left, const JoinTree& right) const;
    /// By the cheapest method. `rows` is that of another way to the same set, or 0.
    JoinTree join(const JoinTree& left, const JoinTree& right, double rows = 0);
    /// Its cost is infinite if no index serves.
    JoinTree look_up(const JoinTree& left, const JoinTree& right);

    /// What an inner join of the two tests, or what is tested right after an attached relation is joined.
    Conjuncts conditions_of(const JoinTree& left, const JoinTree& right) const;

private:
    struct Relation {
        JoinTree leaf;
        bool has_index = false;
        // Of an attached one.
        Matches matches = {};
        bool is_summed_up = false;
        /// Its join's condition is nothing but keys.
        bool has_only_keys = false;
        bool has_inequality = false;
        /// The cost of one lookup, by which of the graph's conditions it has.
        std::map<std::vector<bool>, double> lookups = {};
    };
    struct Predicate {
        RelationSet needs;
        double selectivity;
        /// For a key, an OR of keys or an inequality: what each side reads, and how many keys there are.
        std::array<RelationSet, 2> sides = {};
        std::size_t keys = 0;
        bool is_equality = false;
        bool is_inequality = false;
    };
    struct Class {
        RelationSet members;
        std::vector<std::pair<std::size_t, ColumnFacts>> facts;
    };

    void add_attachment(std::size_t index);
    void add_predicate(std::size_t index);
    void estimate_other_predicates();
    static bool is_new(const Predicate& predicate, const JoinTree& left, const JoinTree& right);
    bool is_attached(const JoinTree& tree) const {
        return !tree.left && graph_.relations[tree.relation].attachment;
    }
    JoinTree unpriced(const JoinTree& left, const JoinTree& right, double rows) const;
    void price_inner(JoinTree& tree) const;
    void price_attached(JoinTree& tree);
    double lookup_cost(const JoinTree& left, const JoinTree& right);
    double one_lookup(std::size_t relation, Conjuncts conjuncts, bool needs_one_row) const;

    const JoinGraph& graph_;
    Estimator& estimator_;
    std::vector<Relation> relations_;
    std::vector<Predicate> predicates_;
    std::vector<Class> classes_;
};

}  // namespace sortie::engine
