#include "planner/optimizer/either_key.hpp"

#include "planner/optimizer/domain.hpp"
#include "planner/plan/renaming.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

Expression branch_number(std::size_t branch) {
    return integer_constant(TypeId::kInteger, static_cast<std::int64_t>(branch));
}

/// Returns the number of each copy's branch, then its key: a column for each type that the keys have.
std::vector<ColumnId> copy_for_branches(Plan& input, std::span<const JoinKey> keys, Expression JoinKey::*side,
                                        Query& query, Estimator& estimator) {
    auto numbers = std::make_shared<std::vector<std::vector<Expression>>>();
    std::vector<Type> types;
    for (const JoinKey& key : keys) {
        numbers->push_back({branch_number(numbers->size())});
        add_once(types, key.left.type);
    }
    const Expression number = reference_to(query.add_column("branch", TypeId::kInteger), query);
    Plan branches{Values{numbers}, {}, {number.as<ColumnRef>()->id}};
    estimator.estimate_node(branches);
    join_with(input, std::move(branches), {});
    estimator.estimate_node(input);

    std::vector<Expression> values{number};
    for (const Type type : types) {
        Expression& key = values.emplace_back(Expression{type, Case{}});
        for (std::size_t i = 0; i < keys.size(); ++i) {
            if (keys[i].left.type != type) continue;
            key.args.push_back(predicate_call(Meaning::kEqual, {number, branch_number(i)}));
            key.args.push_back(keys[i].*side);
        }
        // Under the other branches, both sides have the same blank here.
        key.args.push_back(
            {type, Constant{with_form(type.form(), [](auto blank) { return value_of(blank); })}});
    }
    std::vector<ColumnId> columns = add_computed_columns(input, std::move(values), query);
    estimator.estimate_node(input);
    return columns;
}

}  // namespace

std::vector<JoinKey> either_keys_of(const Plan& join) {
    const Join& node = *join.as<Join>();
    if (!node.condition || !node.keys.empty() || !any_part(*node.condition, &Expression::as<Or>)) return {};
    const ColumnSet left = set_of(join.inputs[0].output);
    const ColumnSet right = set_of(join.inputs[1].output);
    std::vector<JoinKey> keys;
    for (const Expression& conjunct : conjuncts_of(*node.condition)) {
        if (as_join_key(conjunct, left, right)) return {};
        if (keys.empty()) keys = alternative_keys(conjunct, left, right);
    }
    return keys;
}

void hash_either_key(Plan& join, Query& query, Estimator& estimator) {
    const std::vector<JoinKey> keys = either_keys_of(join);
    Conjuncts conjuncts = take_conjuncts(join.as<Join>()->condition);
    Expression& either = *std::ranges::find_if(conjuncts, [&](const Expression& conjunct) {
        return !alternative_keys(conjunct, set_of(join.inputs[0].output), set_of(join.inputs[1].output))
                    .empty();
    });
    const std::vector<ColumnId> left =
        copy_for_branches(join.inputs[0], keys, &JoinKey::left, query, estimator);
    const std::vector<ColumnId> right =
        copy_for_branches(join.inputs[1], keys, &JoinKey::right, query, estimator);

    Expression first_met{TypeId::kInteger, Case{}};
    for (std::size_t i = 0; i < keys.size(); ++i) {
        first_met.args.push_back(std::move(either.args[i]));
        first_met.args.push_back(branch_number(i));
    }
    first_met.args.push_back(branch_number(keys.size()));
    either = predicate_call(Meaning::kEqual, list_of(std::move(first_met), reference_to(left[0], query)));
    for (std::size_t i = 0; i < left.size(); ++i)
        join.as<Join>()->keys.push_back({reference_to(left[i], query), reference_to(right[i], query)});
    join.as<Join>()->condition = join_conjuncts(std::move(conjuncts));
}

void find_partners_first(Plan& join, Query& query, Estimator& estimator) {
    Join& node = *join.as<Join>();
    if (node.kind == JoinKind::kRight) {
        std::swap(join.inputs[0], join.inputs[1]);
        node.kind = JoinKind::kLeft;
    }
    const ColumnSet read = intersection_of(columns_read(*node.condition), set_of(join.inputs[0].output));
    const Domain domain(join.inputs[0], read, {}, query, estimator);
    Plan partners = domain.read();
    const std::vector<ColumnId> values = partners.output;
    rename_columns(*node.condition, renaming_of(domain.columns(), values));
    join_with(partners, std::move(join.inputs[1]), {JoinKind::kInner, std::move(node.condition)});
    join.inputs[1] = std::move(partners);
    node.condition = join_conjuncts(same_values(domain.columns(), values, query));
}

}  // namespace sortie::engine
