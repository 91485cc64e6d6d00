#include "planner/binder/grouping_sets.hpp"

#include "planner/plan/expression_parts.hpp"
#include "planner/plan/rewriting.hpp"
#include "planner/plan/split_aggregates.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

// Both are PostgreSQL's.
constexpr std::size_t kMostGroupingSets = 4096;
constexpr std::size_t kLargestCube = 12;

using KeySets = std::vector<KeySet>;

class SetLister {
public:
    explicit SetLister(const std::function<std::size_t(const syntax::Expr&)>& key_of) : key_of_(key_of) {}

    /// Each combination of one set of each item.
    KeySets product_of(std::span<const syntax::Expr> items) const {
        KeySets sets(1);
        for (const syntax::Expr& item : items) multiply(sets, sets_of(item), item);
        return sets;
    }

private:
    KeySets sets_of(const syntax::Expr& item) const {
        using enum syntax::Construct;
        if (item.is(kRow)) return product_of(item.args);
        if (!item.is(kRollup) && !item.is(kCube) && !item.is(kGroupingSets))
            return {KeySet().set(key_of_(item))};
        if (item.is(kCube) && item.args.size() > kLargestCube)
            fail_at(item.position, sqlstate::kTooManyColumns, "CUBE is limited to {} elements", kLargestCube);

        KeySets sets(item.is(kGroupingSets) ? 0 : 1);
        for (const syntax::Expr& part : item.args) {
            const KeySets own = sets_of(part);
            check_count(sets.size() + own.size(), item);
            if (item.is(kCube)) multiply(sets, {own[0], KeySet()}, item);
            if (item.is(kRollup)) sets.insert(sets.begin(), sets.front() | own[0]);
            if (item.is(kGroupingSets)) sets.insert(sets.end(), own.begin(), own.end());
        }
        return sets;
    }

    static void multiply(KeySets& sets, const KeySets& others, const syntax::Expr& item) {
        check_count(sets.size() * others.size(), item);
        for (const KeySet& first : std::exchange(sets, {})) {
            for (const KeySet& second : others) sets.push_back(first | second);
        }
    }

    static void check_count(std::size_t sets, const syntax::Expr& item) {
        if (sets > kMostGroupingSets)
            fail_at(item.position, sqlstate::kStatementTooComplex,
                    "too many grouping sets present (maximum {})", kMostGroupingSets);
    }

    const std::function<std::size_t(const syntax::Expr&)>& key_of_;
};

Expression set_number(std::size_t set) {
    return integer_constant(TypeId::kSmallint, static_cast<std::int64_t>(set));
}

}  // namespace

std::vector<KeySet> list_grouping_sets(const syntax::Select& select,
                                       const std::function<std::size_t(const syntax::Expr&)>& key_of) {
    KeySets sets = SetLister(key_of).product_of(select.group_by);
    if (!select.group_distinct) return sets;
    for (const KeySet& set : std::exchange(sets, {})) add_once(sets, set);
    return sets;
}

GroupingSets::GroupingSets(std::span<const KeySet> sets, std::span<const ColumnId> keys, Query& query)
    : sets_(sets), keys_(keys), query_(query) {
    if (sets.size() == 1) return;
    number_ = query.add_column("grouping set", TypeId::kSmallint);
    for (std::size_t key = 0; key < keys.size(); ++key) {
        if (std::ranges::any_of(sets, [&](const KeySet& set) { return !set[key]; }))
            masked_.emplace(keys[key], query.add_column_like(keys[key]));
    }
}

Expression GroupingSets::has_key(ColumnId key, ColumnId number) const {
    const std::size_t bit = position_of(keys_, key);
    std::vector<Value> numbers;
    for (std::size_t set = 0; set < sets_.size(); ++set) {
        if (sets_[set][bit]) numbers.emplace_back(static_cast<std::int64_t>(set));
    }
    return in_constants(reference_to(number, query_), std::move(numbers));
}

Expression GroupingSets::grouping_of(std::span<const ColumnId> keys) const {
    if (sets_.size() == 1) return integer_constant(TypeId::kInteger, 0);
    std::map<std::int64_t, std::vector<Value>> sets_by_result;
    for (std::size_t set = 0; set < sets_.size(); ++set) {
        std::int64_t bits = 0;
        for (const ColumnId key : keys) bits = 2 * bits + !sets_[set][position_of(keys_, key)];
        sets_by_result[bits].emplace_back(static_cast<std::int64_t>(set));
    }
    Expression result{TypeId::kInteger, Case{}};
    for (auto& [bits, numbers] : sets_by_result) {
        result.args.push_back(in_constants(reference_to(number_, query_), std::move(numbers)));
        result.args.push_back(integer_constant(TypeId::kInteger, bits));
    }
    result.args.push_back({TypeId::kInteger, Constant{}});
    return result;
}

void GroupingSets::apply(Plan& plan) const {
    if (sets_.size() == 1) return;
    Aggregate aggregate = *plan.as<Aggregate>();
    const std::vector<AggregateCall> wholes = aggregate.calls;
    const std::vector<ColumnId> results(plan.output.end() - std::ssize(wholes), plan.output.end());
    remove_top(plan);
    const bool is_split = !aggregate.groups.empty() && std::ranges::all_of(wholes, can_be_split);
    if (is_split) {
        aggregate_by(plan, aggregate.groups, wholes, query_);
        for (std::size_t i = 0; i < wholes.size(); ++i)
            aggregate.calls[i] = combining_call(wholes[i], plan.output[aggregate.groups.size() + i]);
    }
    copy_for_sets(plan, aggregate);
    aggregate_by(plan, aggregate.groups, std::move(aggregate.calls), query_);

    Project project;
    for (const ColumnId id : plan.output) project.expressions.push_back(reference_to(id, query_));
    put_above(plan, std::move(project));
    for (std::size_t i = 0, at = aggregate.groups.size(); i < wholes.size(); ++i, ++at) {
        Expression& result = plan.as<Project>()->expressions[at];
        if (is_split) result = result_of_split(wholes[i], std::move(result));
        plan.output[at] = results[i];
    }
}

void GroupingSets::copy_for_sets(Plan& rows, Aggregate& aggregate) const {
    auto numbers = std::make_shared<std::vector<std::vector<Expression>>>();
    while (numbers->size() < sets_.size()) numbers->push_back({set_number(numbers->size())});
    const ColumnId number = query_.add_column_like(number_);
    join_with(rows, {Values{std::move(numbers)}, {}, {number}}, {});

    Project copies{{reference_to(number, query_)}};
    std::vector<ColumnId> columns{number_};
    for (const ColumnId key : std::exchange(aggregate.groups, {})) {
        const bool is_masked = masked_.contains(key);
        copies.expressions.push_back(
            only_if(is_masked ? Conjuncts{has_key(key, number)} : Conjuncts(), reference_to(key, query_)));
        columns.push_back(is_masked ? masked_.find(key)->second : key);
    }
    const std::vector<ColumnId> groups = columns;

    // An empty set has its group even if there are no rows. So it gets a row of NULLs, which no call takes
    // notice of.
    const bool has_empty_set = contains(sets_, KeySet());
    Plan calls{std::move(aggregate)};
    Renaming arguments;
    for (const ColumnId id : columns_read(calls)) {
        if (!contains(rows.output, id) || contains(groups, id)) continue;
        copies.expressions.push_back(reference_to(id, query_));
        columns.push_back(arguments[id] = query_.add_column_like(id));
    }
    rename_columns(calls, arguments);
    aggregate = {groups, std::move(calls.as<Aggregate>()->calls)};
    for (std::optional<ColumnId> is_real; AggregateCall & call : aggregate.calls) {
        if (!has_empty_set || call.filter || (!call.args.empty() && !properties_of(call.kind).keeps_nulls))
            continue;
        if (!is_real) {
            copies.expressions.push_back(integer_constant(TypeId::kBoolean, 1));
            is_real = columns.emplace_back(query_.add_column("", TypeId::kBoolean));
        }
        call.filter = is_real;
    }

    put_above(rows, std::move(copies));
    if (has_empty_set) {
        rows.output.clear();
        for (const ColumnId id : columns) rows.output.push_back(query_.add_column_like(id));
        put_above(rows, Append{});
        rows.inputs.push_back(rows_of_empty_sets(columns));
    }
    rows.output = std::move(columns);
}

Plan GroupingSets::rows_of_empty_sets(std::span<const ColumnId> columns) const {
    auto numbers = std::make_shared<std::vector<std::vector<Expression>>>();
    for (std::size_t set = 0; set < sets_.size(); ++set) {
        if (sets_[set].none()) numbers->push_back({set_number(set)});
    }
    Plan rows{Values{std::move(numbers)}, {}, {query_.add_column_like(number_)}};
    std::vector<Expression> nulls;
    for (const Type type : query_.columns.types_of(columns.subspan(1))) nulls.push_back({type, Constant{}});
    add_computed_columns(rows, std::move(nulls), query_);
    return rows;
}

}  // namespace sortie::engine
