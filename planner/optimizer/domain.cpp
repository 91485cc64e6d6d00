#include "planner/optimizer/domain.hpp"

#include "planner/optimizer/column_pruning.hpp"
#include "planner/plan/renaming.hpp"
#include "types/functions/casts.hpp"

namespace sortie::engine {
namespace {

void share(Plan& rows, Query& query, Estimator& estimator) {
    // Its reader takes over the ids, which the nodes above use.
    Plan reader{SharedScan{query.shared.size()}, {}, rows.output};
    renew_columns(rows, query);
    reader.as<SharedScan>()->columns = rows.output;
    estimator.estimate_tree(query.shared.emplace_back(std::exchange(rows, std::move(reader))));
}

}  // namespace

bool is_repeatable(const Plan& rows) {
    return !is_volatile(rows) && !any_node(rows, [](const Plan& node) {
        return has_own_subquery(node) ||
               !(node.as<Scan>() || node.as<SharedScan>() || node.as<WorkTableScan>() || node.as<Filter>() ||
                 node.as<Project>());
    });
}

Plan read_again(Plan& rows, Query& query, Estimator& estimator) {
    if (!is_repeatable(rows)) share(rows, query, estimator);
    Plan again = rows;
    renew_columns(again, query);
    return again;
}

Domain::Domain(Plan& rows, const ColumnSet& columns, Conjuncts guard, Query& query, Estimator& estimator)
    : query_(query), columns_(columns.begin(), columns.end()) {
    std::vector<Expression> texts;
    for (const ColumnId id : columns) {
        const Type type = query.columns[id].type;
        if (!has_equal_values_that_differ(type)) continue;
        texts.push_back({TypeId::kText,
                         Call{&cast_function(type, TypeId::kText, Coercion::kExplicit)},
                         {reference_to(id, query)}});
    }
    std::ranges::copy(add_computed_columns(rows, std::move(texts), query), std::back_inserter(columns_));

    values_ = read_again(rows, query, estimator);
    const Renaming renaming = renaming_of(rows.output, values_.output);
    for (Expression& condition : guard) rename_columns(condition, renaming);
    filter_by(values_, std::move(guard));
    std::vector<ColumnId> groups;
    groups.reserve(columns_.size());
    for (const ColumnId id : columns_) groups.push_back(renaming.find(id)->second);
    aggregate_by(values_, std::move(groups), {}, query);
    prune_columns(values_, query);  // it may be copied many times
}

Plan Domain::read() const {
    Plan values = values_;
    renew_columns(values, query_);
    return values;
}

}  // namespace sortie::engine
