#include "planner/optimizer/join_costs.hpp"

#include <unordered_map>

#include "planner/estimate/costs.hpp"
#include "planner/optimizer/existence.hpp"
#include "planner/physical/access_path.hpp"

namespace sortie::engine {
namespace {

// Comparing all pairs is quick only if the estimates hold, and a cliff if not.
constexpr double kFewestRowsPaired = 16;
constexpr std::size_t kQuickPredicates =
    32;  // with more, pricing one join takes longer than reading the clock

}  // namespace

JoinCosts::JoinCosts(const JoinGraph& graph, std::span<const double> costs, bool may_use_indexes,
                     Estimator& estimator)
    : graph_(graph), estimator_(estimator) {
    for (std::size_t i = 0; i < graph.relations.size(); ++i) {
        const Plan& plan = graph.relations[i].plan;
        const std::optional<TableRead> read = may_use_indexes ? as_table_read(plan, {}, {}) : std::nullopt;
        relations_.push_back(
            {{RelationSet().set(i), {}, plan.estimate.rows, plan.estimate.width, costs[i], i},
             read && !read->scan->as<Scan>()->table->indexes.empty() && !is_volatile(plan)});
    }
    const auto connect = [&](const RelationSet& set) {
        for (Relation& relation : relations_) {
            if (set[relation.leaf.relation]) relation.leaf.neighbours |= set;
        }
    };
    for (const JoinGraph::Equals& equals : graph.classes) {
        Class& own = classes_.emplace_back();
        for (const auto& [relation, column] : equals) {
            own.members.set(relation);
            own.facts.emplace_back(relation, estimator.facts_of(*plain_column(column)));
        }
        // Where several have been joined, the one with the fewest values says which are left.
        std::ranges::sort(own.facts, {}, [](const auto& member) { return member.second.passing_values(); });
        connect(own.members);
    }
    for (std::size_t i = 0; i < relations_.size(); ++i) {
        if (graph.relations[i].attachment) add_attachment(i);
    }
    for (std::size_t i = 0; i < graph.predicates.size(); ++i) {
        add_predicate(i);
        connect(predicates_[i].needs);
        estimator.interrupt().check();
    }
    estimate_other_predicates();
}

void JoinCosts::add_attachment(std::size_t index) {
    const auto& [plan, join, mark, needs] = graph_.relations[index];
    ColumnSet left;
    for (const auto& [id, relation] : graph_.relation_of) {
        if (needs[relation]) left.insert(left.end(), id);
    }
    Relation& own = relations_[index];
    own.matches = estimator_.matches_of(*join, left, plan);
    const ColumnSet right = set_of(plan.output);
    own.is_summed_up = can_sum_up_right(*join, left, right);
    const auto is_key = [&](const Expression& conjunct) {
        const std::optional<JoinKey> key = as_join_key(conjunct, left, right);
        return key && plain_column(key->right);
    };
    own.has_only_keys = join->condition && std::ranges::all_of(conjuncts_of(*join->condition), is_key);
    own.has_inequality = join->condition && can_be_swept(*join) &&
                         std::ranges::any_of(conjuncts_of(*join->condition), [&](const Expression& conjunct) {
                             return as_inequality(conjunct, left, right).has_value();
                         });
    if (keeps_left_rows_only(join->kind)) own.leaf.width = 0;
    if (join->kind == JoinKind::kLeft) estimator_.pad(plan.output, 1 - own.matches.chance);
}

void JoinCosts::add_predicate(std::size_t index) {
    const auto& [condition, needs] = graph_.predicates[index];
    Predicate& own = predicates_.emplace_back(Predicate{needs, 1});
    const std::span<const Expression> branches =
        condition.as<Or>() ? std::span(condition.args) : std::span(&condition, 1);
    const auto first_key = std::ranges::find_if(conjuncts_of(branches[0]), [&](const Expression& part) {
        return may_be_join_key(part) ||
               (&part == &graph_.predicates[index].condition && part.as<Call>() && part.args.size() == 2);
    });
    if (first_key != conjuncts_of(branches[0]).end()) {
        std::array<ColumnSet, 2> columns;
        for (const std::size_t side : {0U, 1U}) {
            own.sides[side] = graph_.relations_read(first_key->args[side]);
            for (const auto& [id, relation] : graph_.relation_of) {
                if (own.sides[side][relation]) columns[side].insert(columns[side].end(), id);
            }
        }
        own.keys = as_join_key(condition, columns[0], columns[1])
                       ? 1
                       : alternative_keys(condition, columns[0], columns[1]).size();
        own.is_inequality = as_inequality(condition, columns[0], columns[1]).has_value();
    }

    own.is_equality = may_be_join_key(condition);
    if (own.is_equality) own.selectivity = estimator_.selectivity(condition);
}

/// Those that always come together are estimated together, since they may be two ends of one range.
void JoinCosts::estimate_other_predicates() {
    std::unordered_map<RelationSet, std::pair<Predicate*, Conjuncts>> alike;
    for (std::size_t i = 0; i < predicates_.size(); ++i) {
        if (predicates_[i].is_equality) continue;
        auto& [last, conjuncts] = alike[predicates_[i].needs];
        last = &predicates_[i];
        conjuncts.push_back(graph_.predicates[i].condition);
    }
    for (const auto& [needs, own] : alike) own.first->selectivity = estimator_.selectivity(own.second);
}

bool JoinCosts::is_new(const Predicate& predicate, const JoinTree& left, const JoinTree& right) {
    const bool is_tested_in_right = right.left && includes(right.set, predicate.needs);
    const bool is_tested_in_left = left.left && includes(left.set, predicate.needs);
    return includes(left.set | right.set, predicate.needs) && !is_tested_in_left && !is_tested_in_right;
}

bool JoinCosts::can_join(const JoinTree& left, const JoinTree& right) const {
    return !is_attached(left) &&
           (!is_attached(right) || includes(left.set, graph_.relations[right.relation].needs));
}

Conjuncts JoinCosts::conditions_of(const JoinTree& left, const JoinTree& right) const {
    Conjuncts conditions;
    for (const JoinGraph::Equals& equals : graph_.classes) {
        const auto first =
            std::ranges::find_if(equals, [&](const auto& member) { return left.set[member.first]; });
        const auto second =
            std::ranges::find_if(equals, [&](const auto& member) { return right.set[member.first]; });
        if (first != equals.end() && second != equals.end())
            conditions.push_back(predicate_call(Meaning::kEqual, {first->second, second->second}));
    }
    for (std::size_t i = 0; i < predicates_.size(); ++i) {
        if (is_new(predicates_[i], left, right)) conditions.push_back(graph_.predicates[i].condition);
    }
    return conditions;
}

JoinTree JoinCosts::unpriced(const JoinTree& left, const JoinTree& right, double rows) const {
    JoinTree tree{left.set | right.set,
                  left.neighbours | right.neighbours,
                  rows,
                  left.width + right.width,
                  HUGE_VAL,
                  0,
                  &left,
                  &right};
    if (rows > 0) return tree;
    if (is_attached(right)) {
        rows = relations_[right.relation].matches.joined(graph_.relations[right.relation].attachment->kind,
                                                         left.rows, right.rows);
    } else {
        std::vector<Estimator::KeyFacts> keys;
        for (const Class& own : classes_) {
            if ((own.members & left.set).none() || (own.members & right.set).none()) continue;
            const auto facts_in = [&](const RelationSet& set) {
                return std::ranges::find_if(own.facts, [&](const auto& member) { return set[member.first]; })
                    ->second;
            };
            keys.emplace_back(facts_in(left.set), facts_in(right.set));
        }
        rows = left.rows * right.rows * Estimator::key_selectivity(keys) / estimator_.scale();
    }
    for (const Predicate& predicate : predicates_)
        rows *= is_new(predicate, left, right) ? predicate.selectivity : 1;
    tree.rows = std::clamp(rows, 1.0, kMostRows);
    return tree;
}

JoinTree JoinCosts::join(const JoinTree& left, const JoinTree& right, double rows) {
    if (predicates_.size() > kQuickPredicates) estimator_.interrupt().check();
    JoinTree tree = unpriced(left, right, rows);
    is_attached(right) ? price_attached(tree) : price_inner(tree);
    if (left.cost + left.rows * kRunCost >= tree.cost) return tree;
    if (const double cost = lookup_cost(left, right); cost < tree.cost) {
        tree.cost = cost;
        tree.method = JoinMethod::kLookUpRight;
        tree.is_driven_by_right = false;
    }
    return tree;
}

JoinTree JoinCosts::look_up(const JoinTree& left, const JoinTree& right) {
    JoinTree tree = unpriced(left, right, 0);
    tree.cost = lookup_cost(left, right);
    tree.method = JoinMethod::kLookUpRight;
    return tree;
}

void JoinCosts::price_inner(JoinTree& tree) const {
    const JoinTree& left = *tree.left;
    const JoinTree& right = *tree.right;
    const auto is_key = [&](const Class& own) {
        return (own.members & left.set).any() && (own.members & right.set).any();
    };
    // An OR of keys takes a copy of each row for each.
    std::size_t copies = std::ranges::any_of(classes_, is_key) ? 1 : SIZE_MAX;
    double pairs = tree.rows;
    double bounded_pairs = tree.rows;
    bool can_sweep = false;
    for (const Predicate& own : predicates_) {
        if (!is_new(own, left, right)) continue;
        const bool divides = (includes(left.set, own.sides[0]) && includes(right.set, own.sides[1])) ||
                             (includes(left.set, own.sides[1]) && includes(right.set, own.sides[0]));
        if (own.keys > 0 && divides) copies = std::min(copies, own.keys);
        const double passing = std::max(own.selectivity, 1 / kMostRows);
        if (own.keys == 0 || !divides) pairs /= passing;
        if (!divides || (own.keys != 1 && !own.is_inequality)) bounded_pairs /= passing;
        can_sweep |= divides && own.is_inequality;
    }
    const double times = copies == SIZE_MAX ? 1 : static_cast<double>(copies * copies);
    pairs = copies == SIZE_MAX
                ? std::max(left.rows, kFewestRowsPaired) * std::max(right.rows, kFewestRowsPaired)
                : std::min(pairs, left.rows * right.rows);
    tree.cost =
        left.cost + right.cost + hash_join_cost(right.rows * times, right.width, left.rows * times, pairs);
    if (!can_sweep) return;
    const double swept =
        left.cost + right.cost +
        sweep_join_cost(right.rows, right.width, left.rows, std::min(bounded_pairs, left.rows * right.rows));
    if (swept >= tree.cost && copies != SIZE_MAX) return;
    tree.cost = swept;
    tree.method = JoinMethod::kSweepRight;
}

void JoinCosts::price_attached(JoinTree& tree) {
    const JoinTree& left = *tree.left;
    const JoinTree& right = *tree.right;
    const Relation& own = relations_[right.relation];
    const auto& [plan, join, mark, needs] = graph_.relations[right.relation];
    const double inputs = left.cost + right.cost;
    const double pairs = left.rows * own.matches.candidates;
    const bool stops_early = keeps_left_rows_only(join->kind) && own.has_only_keys;
    tree.cost = inputs + hash_join_cost(right.rows, plan.estimate.width, left.rows,
                                        stops_early || own.is_summed_up ? std::min(pairs, left.rows) : pairs);

    // The rows of the table are then read once more, for those that did or did not match.
    const double swapped =
        inputs + left.rows +
        hash_join_cost(left.rows, left.width, right.rows, stops_early ? std::min(pairs, right.rows) : pairs);
    if (swapped < tree.cost && join->kind != JoinKind::kMark && join->kind != JoinKind::kInner) {
        tree.cost = swapped;
        tree.method = JoinMethod::kHashLeft;
    }

    if (own.has_inequality && !own.is_summed_up) {
        const double found = keeps_left_rows_only(join->kind) ? own.matches.chance : own.matches.rows;
        const double swept =
            inputs + sweep_join_cost(right.rows, plan.estimate.width, left.rows, left.rows * found);
        // With no key, comparing all pairs is a cliff if the estimates are low.
        if (swept < tree.cost || !join->nearest.empty() ||
            std::ranges::none_of(conjuncts_of(*join->condition), may_be_join_key)) {
            tree.cost = swept;
            tree.method = JoinMethod::kSweepRight;
        }
    }

    if (join->kind != JoinKind::kSemi || !own.has_only_keys || left.left ||
        right.cost + right.rows * kRunCost >= tree.cost)
        return;
    Conjuncts keys;
    split_conjuncts(*join->condition, keys);
    if (const double driven = right.cost + right.rows * one_lookup(left.relation, std::move(keys), false);
        driven < tree.cost) {
        tree.cost = driven;
        tree.is_driven_by_right = true;
    }
}

double JoinCosts::lookup_cost(const JoinTree& left, const JoinTree& right) {
    if (right.left || !relations_[right.relation].has_index) return HUGE_VAL;
    const std::optional<Join>& join = graph_.relations[right.relation].attachment;
    if (join && (!join->condition || !join->nearest.empty() || join->kind == JoinKind::kMark ||
                 join->kind == JoinKind::kFull))
        return HUGE_VAL;
    std::vector<bool> given;
    given.reserve(classes_.size() + predicates_.size());
    for (const Class& own : classes_)
        given.push_back(own.members[right.relation] && (own.members & left.set).any());
    for (const Predicate& own : predicates_) given.push_back(!join && is_new(own, left, right));
    const auto [known, is_first] = relations_[right.relation].lookups.try_emplace(std::move(given));
    if (is_first) {
        Conjuncts conjuncts = join ? Conjuncts() : conditions_of(left, right);
        if (join) split_conjuncts(*join->condition, conjuncts);
        known->second =
            one_lookup(right.relation, std::move(conjuncts), join && keeps_left_rows_only(join->kind));
    }
    return left.cost + left.rows * known->second;
}

double JoinCosts::one_lookup(std::size_t relation, Conjuncts conjuncts, bool needs_one_row) const {
    if (!relations_[relation].has_index || conjuncts.empty()) return HUGE_VAL;
    const std::optional<TableRead> read =
        as_table_read(graph_.relations[relation].plan, std::move(conjuncts), {});
    if (!read) return HUGE_VAL;
    const AccessCost access = cost_of_access(*read, IndexUse::kToLookUp, estimator_);
    // It stops at the first row only if the index settles all, and there is one.
    const bool stops = needs_one_row && access.is_settled;
    return kRunCost + (stops ? std::min(access.cost, kSeekCost) : access.cost);
}

}  // namespace sortie::engine
