#include "planner/optimizer/join_graph.hpp"

#include "planner/plan/fallibility.hpp"
#include "planner/plan/rewriting.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

constexpr std::size_t kMostPartsLifted = 24;  // of an expression, which each of its readers gets a copy of

bool has_volatile_part(const Plan& node) { return any_own_expression(node, is_volatile); }

/// Moving another join across it would change its rows, or how often something is drawn.
bool is_fixed(const Plan& join) {
    return join.as<Join>()->kind == JoinKind::kFull || has_volatile_part(join);
}

class GraphBuilder {
public:
    GraphBuilder(JoinGraph& graph, const Query& query) : graph_(graph), query_(query) {}

    void add_root(Plan plan) {
        if (!plan.as<Join>() || !is_fixed(plan)) return static_cast<void>(add(std::move(plan), true));
        turn_left(plan);
        const RelationSet left = add_relation({std::move(plan.inputs[0])});
        attach(plan, left, true);
    }

    void find_classes() {
        std::erase_if(graph_.predicates,
                      [&](const JoinGraph::Predicate& predicate) { return add_to_class(predicate); });
    }

private:
    /// Returns the plan's relations. Without `may_lift`, something above reads columns by ids that must stay.
    RelationSet add(Plan plan, bool may_lift) {
        // Each join that is still open will add at least one more.
        const bool has_room = graph_.relations.size() + open_joins_ + 2 <= kMostRelations;
        if (!has_room || !can_open(plan, may_lift)) return add_relation({std::move(plan)});
        may_lift = may_lift && !has_own_subquery(plan);
        if (plan.as<Join>()) return add_join(std::move(plan), may_lift);

        const RelationSet below = add(std::move(plan.inputs[0]), may_lift);
        if (auto* filter = plan.as<Filter>()) {
            add_predicates(std::move(filter->condition), below, true);
            return below;
        }
        for (auto& [id, value] : definitions_of(plan)) {
            if (value.as<ColumnRef>() && value.as<ColumnRef>()->id == id) continue;
            substitute(value, graph_.computed);
            graph_.computed.emplace(id, std::move(value));
        }
        return below;
    }

    bool can_open(const Plan& plan, bool may_lift) const {
        if (plan.as<Join>()) return !is_fixed(plan);
        if (plan.as<Filter>())
            return !has_volatile_part(plan) && can_open(plan.inputs[0], may_lift && !has_own_subquery(plan));
        const auto* project = plan.as<Project>();
        if (!project) return false;
        bool computes = false;
        for (std::size_t i = 0; i < plan.output.size(); ++i) {
            const Expression& value = project->expressions[i];
            if (value.as<ColumnRef>() && value.as<ColumnRef>()->id == plan.output[i]) continue;
            computes = true;
            if (!may_lift || count_parts(value) > kMostPartsLifted || has_subquery(value) ||
                is_volatile(value))
                return false;
        }
        // Expressions over lifted expressions could grow without bound.
        return can_open(plan.inputs[0], may_lift && !computes);
    }

    static void turn_left(Plan& join) {
        if (join.as<Join>()->kind != JoinKind::kRight) return;
        join.as<Join>()->kind = JoinKind::kLeft;
        std::swap(join.inputs[0], join.inputs[1]);
    }

    RelationSet add_join(Plan plan, bool may_lift) {
        turn_left(plan);
        ++open_joins_;
        RelationSet below = add(std::move(plan.inputs[0]), may_lift);
        --open_joins_;
        Join& join = *plan.as<Join>();
        if (join.kind != JoinKind::kInner || !join.nearest.empty()) return below | attach(plan, below, false);
        below |= add(std::move(plan.inputs[1]), may_lift);
        if (join.condition) add_predicates(std::move(*join.condition), below, false);
        return below;
    }

    RelationSet add_relation(JoinGraph::Relation relation) {
        const std::size_t index = graph_.relations.size();
        for (const ColumnId id : relation.plan.output) graph_.relation_of[id] = index;
        if (relation.mark) graph_.relation_of[*relation.mark] = index;
        graph_.relations.push_back(std::move(relation));
        return RelationSet().set(index);
    }

    RelationSet attach(Plan& plan, const RelationSet& left, bool needs_all) {
        RelationSet needs;
        for_each_expression(plan, [&](Expression& expression) {
            substitute(expression, graph_.computed);
            needs |= graph_.relations_read(expression) & left;
            // It must not meet rows that the joins below it would have dropped.
            needs_all = needs_all || can_fail(expression);
        });
        Join& join = *plan.as<Join>();
        const std::optional<ColumnId> mark =
            join.kind == JoinKind::kMark ? std::optional(plan.output.back()) : std::nullopt;
        return add_relation(
            {std::move(plan.inputs[1]), std::move(join), mark, needs_all || needs.none() ? left : needs});
    }

    void add_predicates(Expression condition, const RelationSet& below, bool is_filter) {
        substitute(condition, graph_.computed);
        Conjuncts conjuncts;
        split_conjuncts(std::move(condition), conjuncts);
        for (Expression& conjunct : conjuncts) {
            const RelationSet read = graph_.relations_read(conjunct) & below;
            const bool stays = read.none() || (is_filter && can_fail(conjunct));
            graph_.predicates.push_back({std::move(conjunct), stays ? below : read});
        }
    }

    bool add_to_class(const JoinGraph::Predicate& predicate) {
        const Expression& test = predicate.condition;
        if (meaning_of(test) != Meaning::kEqual || predicate.needs.count() != 2) return false;
        std::array<JoinGraph::Equals, 2> sides;
        std::array<std::size_t, 2> positions{};
        for (const std::size_t side : {0U, 1U}) {
            const std::optional<ColumnId> column = plain_column(test.args[side]);
            const auto found = column ? graph_.relation_of.find(*column) : graph_.relation_of.end();
            if (found == graph_.relation_of.end() || graph_.relations[found->second].attachment) return false;
            const auto has_it = [&](const JoinGraph::Equals& equals) {
                return contains(equals, column,
                                [](const auto& member) { return plain_column(member.second); });
            };
            positions[side] = position_of(graph_.classes, true, has_it);
            sides[side] = positions[side] < graph_.classes.size()
                              ? graph_.classes[positions[side]]
                              : JoinGraph::Equals{{found->second, reference_to(*column, query_)}};
        }
        if (positions[0] == positions[1] && positions[0] < graph_.classes.size()) return true;
        const auto is_in_first = [&](const auto& member) {
            return contains(sides[0], member.first, [](const auto& other) { return other.first; });
        };
        if (std::ranges::any_of(sides[1], is_in_first)) return false;
        for (const std::size_t position :
             {std::max(positions[0], positions[1]), std::min(positions[0], positions[1])}) {
            if (position < graph_.classes.size())
                graph_.classes.erase(graph_.classes.begin() + static_cast<std::ptrdiff_t>(position));
        }
        std::ranges::move(sides[1], std::back_inserter(sides[0]));
        graph_.classes.push_back(std::move(sides[0]));
        return true;
    }

    JoinGraph& graph_;
    const Query& query_;
    std::size_t open_joins_ = 0;
};

}  // namespace

JoinGraph::JoinGraph(Plan plan, const Query& query) {
    GraphBuilder builder(*this, query);
    builder.add_root(std::move(plan));
    builder.find_classes();
}

RelationSet JoinGraph::relations_read(const Expression& expression) const {
    RelationSet read;
    for (const ColumnId id : columns_read(expression)) {
        if (const auto found = relation_of.find(id); found != relation_of.end()) read.set(found->second);
    }
    return read;
}

bool is_join_tree(const Plan& plan) {
    if (!plan.as<Filter>()) return plan.as<Join>() != nullptr;
    const Plan& below = plan.inputs[0];
    return !has_volatile_part(plan) && is_join_tree(below) && !(below.as<Join>() && is_fixed(below));
}

}  // namespace sortie::engine
