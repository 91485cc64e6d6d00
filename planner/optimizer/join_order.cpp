#include "planner/optimizer/join_order.hpp"

#include <algorithm>

#include "types/positions.hpp"

namespace sortie::engine {
namespace {

struct JoinEdge {
    Expression condition;
    double selectivity;
    /// The relations that it reads and that are not joined yet.
    std::vector<std::size_t> waiting_for;
};

std::vector<JoinEdge> find_edges(std::span<const Plan> relations, Conjuncts conjuncts,
                                 const Estimator& estimator) {
    std::map<ColumnId, std::size_t> relation_of;
    for (std::size_t relation = 0; relation < relations.size(); ++relation) {
        for (const ColumnId id : relations[relation].output) relation_of[id] = relation;
    }
    std::vector<JoinEdge> edges;
    for (Expression& conjunct : conjuncts) {
        boost::container::flat_set<std::size_t> read;
        for (const ColumnId id : columns_read(conjunct)) {
            if (relation_of.contains(id)) read.insert(relation_of[id]);
        }
        const double selectivity = estimator.selectivity(conjunct);
        edges.push_back({std::move(conjunct), selectivity, {read.begin(), read.end()}});
    }
    return edges;
}

std::size_t best_next(std::span<const Plan> relations, std::span<const std::size_t> unjoined,
                      std::span<const JoinEdge> edges) {
    // Whether joining it would be a cross product, and then how many rows it gives for each row so far.
    std::vector<std::pair<bool, double>> costs(relations.size());
    for (const std::size_t relation : unjoined) costs[relation] = {true, relations[relation].estimate.rows};
    for (const JoinEdge& edge : edges) {
        if (edge.waiting_for.size() != 1) continue;
        auto& cost = costs[edge.waiting_for[0]];
        cost = {false, cost.second * edge.selectivity};
    }
    return std::ranges::min(unjoined, {}, [&](std::size_t relation) { return costs[relation]; });
}

}  // namespace

Plan order_joins(std::vector<Plan> relations, Conjuncts conjuncts, Estimator& estimator) {
    std::vector<JoinEdge> edges = find_edges(relations, std::move(conjuncts), estimator);
    std::vector<std::size_t> unjoined = first_positions(relations.size());

    std::optional<Plan> joined;
    while (!unjoined.empty()) {
        const std::size_t next = best_next(relations, unjoined, edges);
        std::erase(unjoined, next);
        for (JoinEdge& edge : edges) std::erase(edge.waiting_for, next);
        if (!joined) {
            joined = std::move(relations[next]);
            continue;
        }
        Conjuncts ready;
        for (JoinEdge& edge : edges) {
            if (edge.waiting_for.empty()) ready.push_back(std::move(edge.condition));
        }
        std::erase_if(edges, [](const JoinEdge& edge) { return edge.waiting_for.empty(); });
        join_with(*joined, std::move(relations[next]), {JoinKind::kInner, join_conjuncts(std::move(ready))});
        estimator.estimate_node(*joined);
    }
    return std::move(*joined);
}

}  // namespace sortie::engine
