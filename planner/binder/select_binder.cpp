#include "planner/binder/select_binder.hpp"

#include <algorithm>

#include "planner/binder/collating.hpp"
#include "planner/binder/column_label.hpp"
#include "planner/binder/from_binder.hpp"
#include "planner/binder/grouping.hpp"
#include "planner/binder/mentions.hpp"
#include "planner/binder/override.hpp"
#include "planner/binder/projection.hpp"
#include "planner/binder/set_calls.hpp"
#include "planner/binder/set_operation.hpp"
#include "planner/binder/window_nodes.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/traversal.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {

/// The result's columns, and after them any other values that ORDER BY and DISTINCT ON need.
struct SelectBinder::SelectList {
    struct Key {
        std::size_t target;
        Direction direction;
    };

    Operands targets;
    /// For the result's columns only.
    std::vector<std::string> names;
    std::vector<Key> order;
    bool distinct = false;
    std::vector<std::size_t> distinct_on;

    bool is_ordered_by(std::size_t target) const { return contains(order, target, &Key::target); }

    /// The result column that `expr` gives the name or number of.
    std::optional<std::size_t> find_mention(const syntax::Expr& expr, std::string_view clause) const {
        if (const auto* literal = expr.as<syntax::Literal>()) {
            if (literal->kind != syntax::Literal::Kind::kNumber ||
                literal->text.find_first_not_of("-0123456789") != std::string::npos)
                fail_at(expr.position, sqlstate::kSyntaxError, "non-integer constant in {}", clause);
            const std::size_t number = parse_whole<std::size_t>(literal->text).value_or(0);
            if (number < 1 || number > names.size())
                fail_at(expr.position, sqlstate::kInvalidColumnReference,
                        "{} position {} is not in select list", clause, literal->text);
            return number - 1;
        }
        const auto* column = expr.as<syntax::ColumnName>();
        std::optional<std::size_t> found;
        for (std::size_t i = 0; column != nullptr && column->table.empty() && i < names.size(); ++i) {
            if (names[i] != column->column) continue;
            if (found && !same_expression(targets[*found].value, targets[i].value))
                fail_at(expr.position, sqlstate::kAmbiguousColumn, "{} \"{}\" is ambiguous", clause,
                        column->column);
            found = found.value_or(i);
        }
        return found;
    }
};

Relation SelectBinder::bind_select(const syntax::Query& query, const syntax::Select& select) {
    const auto own = std::make_unique<QueryBlock>(QueryBlock{.outer = block_, .select = &select});
    const Override block(block_, own.get());
    FromTable from = from_.bind_from(select.from);
    Plan& plan = from.plan;
    own->scope = std::move(from.scope);

    SelectList list{.distinct = select.distinct};
    own->start_clause("");
    bind_targets(select, list);
    bind_order(query, list);
    from_.bind_filter(plan, select.where);

    GroupBy group_by = bind_group_by(select, list);
    Conjuncts having;
    own->start_clause("HAVING");
    own->refuses_aggregates = "";
    if (select.having) having.push_back(typing_.argument_of("HAVING", operands_.bind(*select.having)));
    Conjuncts qualify = bind_qualify(select, list);

    if (own->reads_work_table && !own->aggregates.empty())
        fail_at(query.position, sqlstate::kInvalidRecursion,
                "aggregate functions are not allowed in a recursive query's recursive term");
    if (!select.group_by.empty() || select.group_by_all || select.having || !own->aggregates.empty() ||
        !own->groupings.empty()) {
        std::vector<Expression*> above;
        for (Operand& target : list.targets) above.push_back(&target.value);
        if (select.having) above.push_back(having.data());
        if (select.qualify) above.push_back(qualify.data());
        add_aggregate(plan, *own, std::move(group_by), std::move(above), query_, interrupt_);
        filter_by(plan, std::move(having));
    }
    add_windows(plan, *own, query_, interrupt_);
    filter_by(plan, std::move(qualify));
    return finish_select(std::move(plan), list, query);
}

Relation SelectBinder::order_and_limit(Relation rows, const syntax::Query& query) {
    if (query.order.empty() && !query.limit && !query.offset) return rows;
    QueryBlock own{.outer = block_};
    own.start_clause("ORDER BY");
    const Override block(block_, &own);
    for (std::size_t i = 0; i < rows.names.size(); ++i)
        own.scope.columns.push_back({"", rows.names[i], rows.plan.output[i]});
    SelectList list{std::move(rows.values), std::move(rows.names)};
    bind_order(query, list);
    return finish_select(std::move(rows.plan), list, query);
}

void SelectBinder::bind_targets(const syntax::Select& select, SelectList& list) {
    for (const syntax::Target& target : select.targets) {
        const std::size_t position = target.expr.position;
        const auto* star = target.expr.as<syntax::ColumnName>();
        if (star == nullptr || !star->column.empty()) {
            list.targets.push_back(operands_.bind(target.expr));
            list.names.push_back(column_label(target));
        } else {
            if (star->table.empty() && select.from.empty())
                fail_at(position, sqlstate::kSyntaxError, "SELECT * with no tables specified is not valid");
            QueryBlock* owner = block_;
            while (owner != nullptr && !star->table.empty() && !owner->scope.has_table(star->table))
                owner = owner->outer;
            if (owner == nullptr)
                fail_at(position, sqlstate::kUndefinedTable, "missing FROM-clause entry for table \"{}\"",
                        star->table);
            if (typing_.mentions != nullptr)
                note_star(*typing_.mentions, owner->scope, star->table, position);
            for (ScopeColumn& column : owner->scope.expand_star(star->table)) {
                owner->first_use.try_emplace(column.id, position);
                list.targets.push_back({reference_to(column.id, query_), position});
                list.names.push_back(std::move(column.name));
            }
        }
        if (list.names.size() > kMaxColumns)
            fail_at(position, sqlstate::kTooManyColumns, "target lists can have at most {} entries",
                    kMaxColumns);
    }
}

std::size_t SelectBinder::find_target(const syntax::Expr& expr, SelectList& list, std::string_view clause) {
    const std::optional<std::size_t> mentioned = list.find_mention(expr, clause);
    return mentioned ? *mentioned : find_value(expr, list, clause);
}

std::size_t SelectBinder::find_value(const syntax::Expr& expr, SelectList& list, std::string_view clause) {
    Operand value = operands_.bind(expr);
    for (std::size_t i = 0; i < list.targets.size(); ++i) {
        if (same_expression(list.targets[i].value, value.value)) return i;
    }
    if (list.distinct) {
        fail_at(expr.position, sqlstate::kInvalidColumnReference,
                "for SELECT DISTINCT, ORDER BY expressions must appear in select list");
    }
    if (list.targets.size() == 2 * kMaxColumns)
        fail_at(expr.position, sqlstate::kTooManyColumns, "{} has too many entries", clause);
    list.targets.push_back(std::move(value));
    return list.targets.size() - 1;
}

GroupBy SelectBinder::bind_group_by(const syntax::Select& select, SelectList& list) {
    GroupBy group_by;
    const auto add_key = [&](Expression key, std::size_t position) {
        const std::size_t known = position_of(
            group_by.keys, true, [&](const Expression& other) { return same_expression(key, other); });
        if (known == kMaxColumns)
            fail_at(position, sqlstate::kTooManyColumns, "GROUP BY has too many entries");
        if (known == group_by.keys.size()) group_by.keys.push_back(std::move(key));
        return known;
    };
    block_->start_clause("GROUP BY");
    block_->refuses_sets = "";
    group_by.sets = list_grouping_sets(
        select, [&](const syntax::Expr& key) { return add_key(bind_group_key(key, list), key.position); });
    for (const Operand& target : std::span(list.targets).first(select.group_by_all ? list.names.size() : 0)) {
        const ColumnSet read = columns_read(target.value);
        if (!read.empty() && !block_->has_aggregate_among(read) && !block_->has_window_among(read))
            group_by.sets[0].set(add_key(target.value, target.position));
    }
    return group_by;
}

Expression SelectBinder::bind_group_key(const syntax::Expr& expr, SelectList& list) {
    // Unlike in ORDER BY, a column of FROM hides a result column of the same name.
    const auto* column = expr.as<syntax::ColumnName>();
    const bool is_input = column != nullptr && block_->scope.find(*column, expr.position) != nullptr;
    const std::optional<std::size_t> target = is_input ? std::nullopt : list.find_mention(expr, "GROUP BY");
    if (!target) return typing_.settle(operands_.bind(expr));
    Operand& result = list.targets[*target];
    const ColumnSet read = columns_read(result.value);
    if (block_->has_aggregate_among(read))
        fail_at(result.position, sqlstate::kGroupingError, "aggregate functions are not allowed in GROUP BY");
    if (block_->has_window_among(read))
        fail_at(result.position, sqlstate::kWindowingError, "window functions are not allowed in GROUP BY");
    // A grouping set may make it NULL, and then it is no longer a literal.
    const auto is_plain = [](const syntax::Expr& item) {
        return !item.as<syntax::Construct>() || item.is(syntax::Construct::kRow);
    };
    if (!std::ranges::all_of(block_->select->group_by, is_plain)) result.value = typing_.settle(result);
    return typing_.settle(result);
}

Conjuncts SelectBinder::bind_qualify(const syntax::Select& select, const SelectList& list) {
    if (!select.qualify) return {};
    block_->start_clause("");
    block_->refuses_sets = "QUALIFY";
    for (std::size_t i = 0; i < list.names.size(); ++i)
        block_->results.emplace_back(list.names[i], list.targets[i].value);
    Expression condition = typing_.argument_of("QUALIFY", operands_.bind(*select.qualify));
    block_->results.clear();
    if (block_->windows.empty())
        fail_at(select.qualify->position, sqlstate::kWindowingError,
                "QUALIFY needs a window function, there or in the select list");
    return list_of(std::move(condition));
}

void SelectBinder::bind_order(const syntax::Query& query, SelectList& list) {
    const Override repeating(block_->may_repeat_calls, true);
    for (const syntax::SortItem& item : query.order) {
        const auto order_by = [&](std::size_t target, Direction direction) {
            if (!list.is_ordered_by(target)) list.order.push_back({target, direction});
        };
        if (!item.expr.is(syntax::Construct::kRow)) {
            order_by(find_target(item.expr, list, "ORDER BY"), item.direction);
            continue;
        }
        // Within a row, NULL is the greatest value.
        for (const syntax::Expr& field : item.expr.args)
            order_by(find_value(field, list, "ORDER BY"),
                     {item.direction.descending, item.direction.descending});
    }
    if (block_->select == nullptr) return;
    for (const syntax::Expr& expr : block_->select->distinct_on)
        list.distinct_on.push_back(find_target(expr, list, "DISTINCT ON"));

    const auto is_distinct_key = [&](const SelectList::Key& key) {
        return contains(list.distinct_on, key.target);
    };
    for (const std::size_t target : list.distinct_on) {
        if (!list.is_ordered_by(target)) list.order.push_back({target});
    }
    if (!std::ranges::is_partitioned(list.order, is_distinct_key)) {
        fail_at(block_->select->distinct_on[0].position, sqlstate::kInvalidColumnReference,
                "SELECT DISTINCT ON expressions must match initial ORDER BY expressions");
    }
}

/// Does ORDER BY and DISTINCT ON, given each target's column. Returns the order.
Ordering SelectBinder::order_rows(Plan& plan, const SelectList& list, std::span<const ColumnId> computed) {
    Projection projection(plan, query_, interrupt_);
    Ordering order;
    Unique unique;
    for (const auto [target, direction] : list.order) {
        const ColumnId key = projection.column_for(order_key(reference_to(computed[target], query_), query_));
        if (!contains(order, key, &SortKey::column)) order.push_back({key, direction});
        if (contains(list.distinct_on, target)) unique.keys.push_back(key);
    }
    projection.apply();
    if (!order.empty()) put_above(plan, Sort{order});
    if (!unique.keys.empty()) put_above(plan, std::move(unique));
    return order;
}

Relation SelectBinder::finish_select(Plan plan, SelectList& list, const syntax::Query& query) {
    Operands written(list.targets.size());
    std::vector<Expression> values;
    for (Operand& target : list.targets) {
        written[values.size()] =
            target.type().id == TypeId::kUnknown ? target : Operand{{TypeId::kText}, target.position};
        values.push_back(typing_.settle(std::move(target)));
    }
    Projection projection(plan, query_, interrupt_);
    const auto compute = [&](std::size_t target) {
        const ColumnId id = projection.column_for(std::move(values[target]));
        values[target] = reference_to(id, query_);
        return id;
    };
    // Sets are made after a sort that does not need them, so that each row's values stay in their order.
    const auto is_of_set = [&](const SelectList::Key& key) {
        return block_->has_set_call_among(columns_read(values[key.target]));
    };
    if (list.distinct || query.order.empty() || std::ranges::any_of(list.order, is_of_set))
        add_set_calls(plan, *block_, nullptr, query_, interrupt_);
    // Under a LIMIT, whatever is not a key is computed last, for the few rows that are left.
    const bool computes_all =
        list.distinct || (!list.order.empty() && !query.limit && block_->set_calls.empty());
    std::vector<ColumnId> computed(values.size());
    for (std::size_t target = 0; target < values.size(); ++target) {
        if (list.distinct || list.is_ordered_by(target) || (computes_all && !values[target].as<Constant>()))
            computed[target] = compute(target);
    }
    projection.apply();

    if (list.distinct) {
        std::vector<ColumnId> groups;
        for (const ColumnId id : computed) add_once(groups, id);
        drop_repeats(plan, std::move(groups), query_);
    }
    const Ordering order = order_rows(plan, list, computed);
    add_set_calls(plan, *block_, nullptr, query_, interrupt_);
    if (query.limit || query.offset) {
        put_above(plan, Limit{bind_count(query.limit, "LIMIT"), bind_count(query.offset, "OFFSET"),
                              query.with_ties ? columns_of(order) : std::vector<ColumnId>()});
    }
    values.resize(list.names.size());
    project_values(plan, std::move(values), query_);

    Relation relation = relation_of(std::move(plan), std::move(list.names), query_);
    for (std::size_t i = 0; i < relation.values.size(); ++i) {
        if (written[i].type().id == TypeId::kUnknown) relation.values[i] = std::move(written[i]);
        relation.values[i].position = written[i].position;
    }
    return relation;
}

std::optional<Expression> SelectBinder::bind_count(const std::optional<syntax::Expr>& expr,
                                                   std::string_view clause) {
    if (!expr) return {};
    block_->start_clause(clause);
    Expression count = typing_.argument_of(clause, operands_.bind(*expr), TypeId::kBigint);
    if (block_->is_read_by(count))
        fail_at(expr->position, sqlstate::kInvalidColumnReference,
                "argument of {} must not contain variables", clause);
    return count;
}

}  // namespace sortie::engine
