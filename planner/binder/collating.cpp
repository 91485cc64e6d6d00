#include "planner/binder/collating.hpp"

#include "planner/plan/conditions.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/rewriting.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/functions/collated.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

using Strength = DerivedCollation::Strength;

void require_comparable(Type type) {
    if (type.id == TypeId::kJson)
        throw Error(sqlstate::kUndefinedFunction,
                    "could not identify an equality operator for type " + type_name(type), {},
                    "Cast it to jsonb.");
}

bool is_collatable(Type type) { return type.id == TypeId::kText; }

Expression text_constant(std::string text) { return {TypeId::kText, Constant{std::move(text)}}; }

Expression marked(Expression value, DerivedCollation collation, const Function& marker) {
    const Type type = value.type;
    return {type, Call{&marker},
            list_of(std::move(value), integer_constant(TypeId::kInteger, collation.index),
                    integer_constant(TypeId::kInteger, static_cast<std::int64_t>(collation.strength)))};
}

DerivedCollation derive(const Expression& value, const Query& query) {
    if (!is_collatable(value.type)) return {};
    if (const auto* column = value.as<ColumnRef>()) return query.columns[column->id].collation;
    if (const auto* subquery = value.as<Subquery>())
        return as_implicit(query.columns[subquery->plan->output[0]].collation);
    if (value.as<Let>()) return derive(value.args[1], query);
    if (!value.as<Call>() || !only_names_collation(value.as<Call>()->function))
        return collation_among(value.args, query);
    return {static_cast<std::uint32_t>(*integer_value(value.args[1])),
            static_cast<Strength>(*integer_value(value.args[2]))};
}

Expression with_locale(const Function& function, TypeId result, std::vector<Expression> args,
                       const Collation& collation) {
    const Type type = args[0].type.is_array ? array_of(result) : result;
    args.push_back(text_constant(collation.locale));
    return {type, Call{&function}, std::move(args)};
}

Expression loose_like(Expression call, const Collation& collation) {
    const bool is_negated = call.as<Call>()->function->name.starts_with('!');
    if (call.args.size() == 2) call.args.push_back(text_constant("\\"));
    Expression like =
        with_locale(collated_functions().like, TypeId::kBoolean, std::move(call.args), collation);
    return is_negated ? negation_of(std::move(like)) : like;
}

}  // namespace

DerivedCollation use_collation(const Collation& collation, Query& query) {
    add_once(query.collations, collation);
    return {static_cast<std::uint32_t>(position_of(query.collations, collation)), Strength::kImplicit};
}

Expression with_collation(Expression value, const Collation& collation, Query& query) {
    const bool is_alike = collation.locale.empty() && collation_of(value, query).strength == Strength::kNone;
    // The first release took the names of the bytes' order for one another, and on values of any type.
    if (!is_collatable(value.type)) return value;
    const DerivedCollation named{
        use_collation(is_among(collation.name, "POSIX default ucs_basic") ? Collation{"C"} : collation, query)
            .index,
        Strength::kExplicit};
    return marked(std::move(value), named,
                  is_alike ? collated_functions().collate_alike : collated_functions().collate);
}

DerivedCollation collation_among(std::span<const Expression> values, const Query& query) {
    DerivedCollation all;
    for (const Expression& value : query.collations.empty() ? std::span<const Expression>() : values) {
        const DerivedCollation own = derive(value, query);
        if (own.strength > all.strength) all = own;
        if (own.strength != all.strength || own.index == all.index) continue;
        if (own.strength == Strength::kExplicit)
            fail(sqlstate::kCollationMismatch,
                 "collation mismatch between explicit collations \"{}\" and \"{}\"",
                 query.collations[all.index].name, query.collations[own.index].name);
        all.strength = Strength::kConflict;
    }
    return all;
}

const Collation* settled(DerivedCollation collation, const Query& query) {
    if (collation.strength == Strength::kConflict)
        throw Error(sqlstate::kIndeterminateCollation,
                    "could not determine which collation to use for string comparison", {},
                    "Use the COLLATE clause to set the collation explicitly.");
    return collation.strength == Strength::kNone || query.collations[collation.index].locale.empty()
               ? nullptr
               : &query.collations[collation.index];
}

ColumnId add_column_for(const Expression& value, Query& query) {
    const ColumnId id = query.add_column("", value.type);
    query.columns[id].collation = collation_of(value, query);
    return id;
}

bool has_loose_equality(const Expression& value, const Query& query) {
    const Collation* collation = settled(collation_of(value, query), query);
    return collation != nullptr && !collation->is_deterministic;
}

Expression order_key(Expression value, const Collation* collation) {
    return collation != nullptr && collation->is_deterministic ? keyed_text(std::move(value), *collation)
                                                               : equality_key(std::move(value), collation);
}

Expression order_key(Expression value, const Query& query) {
    const Collation* collation = settled(collation_of(value, query), query);
    return order_key(std::move(value), collation);
}

Expression equality_key(Expression value, const Collation* collation) {
    require_comparable(value.type);
    if (collation == nullptr || collation->is_deterministic) return value;
    return with_locale(collated_functions().sort_key, TypeId::kBytea, list_of(std::move(value)), *collation);
}

Expression equality_key(Expression value, const Query& query) {
    const Collation* collation = settled(collation_of(value, query), query);
    return equality_key(std::move(value), collation);
}

std::vector<Expression> comparable(Meaning comparison, std::vector<Expression> sides, const Query& query) {
    const Collation* collation = settled(collation_among(sides, query), query);
    if (collation == nullptr) return sides;
    const bool is_equality = comparison == Meaning::kEqual || comparison == Meaning::kNotEqual ||
                             comparison == Meaning::kNotDistinct;
    for (Expression& side : sides)
        side = is_equality ? equality_key(std::move(side), collation) : order_key(std::move(side), collation);
    return sides;
}

std::vector<ColumnId> add_equality_keys(Plan& plan, std::span<const ColumnId> columns, Query& query) {
    for (const ColumnId id : columns) require_comparable(query.columns[id].type);
    if (query.collations.empty()) return {columns.begin(), columns.end()};
    std::vector<Expression> keys;
    for (const ColumnId id : columns) keys.push_back(equality_key(reference_to(id, query), query));
    return add_computed_columns(plan, std::move(keys), query);
}

Expression keyed_text(Expression value, const Collation& collation) {
    return with_locale(collated_functions().keyed_text, TypeId::kBytea, list_of(std::move(value)), collation);
}

Expression text_of_key(Expression keyed, DerivedCollation collation) {
    const Type type = keyed.type.is_array ? array_of(TypeId::kText) : TypeId::kText;
    return marked({type, Call{&collated_functions().text_of_key}, list_of(std::move(keyed))}, collation,
                  collated_functions().collate);
}

Expression follow_collation(Expression call, std::size_t position, const Query& query) {
    const std::string_view name = call.as<Call>()->function->name;
    const bool orders = !call.args.empty() && is_among(name, "greatest least array_sort width_bucket");
    if (orders) require_comparable(call.args[0].type);
    if (query.collations.empty()) return call;
    const CollatedFunctions& functions = collated_functions();
    const bool is_regex = is_among(name, "~ !~ ~* !~*") || to_lower(name).starts_with("regexp_") ||
                          (name == "substring" && call.args[1].type.is(TypeId::kText));
    if ((is_regex || is_among(name, "array_sort width_bucket")) &&
        settled(collation_among(call.args, query), query) != nullptr)
        throw Error(sqlstate::kFeatureNotSupported,
                    fmt::format("{} under an ICU collation is not supported",
                                is_regex ? "a regular expression" : name),
                    position, "Add COLLATE \"C\".");
    const bool changes_case = is_among(name, "lower upper initcap");
    const bool ignores_case = is_among(name, "~~* !~~* ilike");
    const bool is_like = is_among(name, "~~ !~~ like");
    const bool searches = is_among(name,
                                   "position strpos replace split_part starts_with ^@ string_to_array "
                                   "array_position array_positions array_remove array_replace @> <@ &&");
    if (!(changes_case || ignores_case || is_like || searches || orders)) return call;
    const DerivedCollation derived = collation_among(call.args, query);
    const Collation* collation = settled(derived, query);
    if (collation == nullptr || ((is_like || searches) && collation->is_deterministic)) return call;

    if (changes_case)
        return with_locale(name == "lower"   ? functions.lower
                           : name == "upper" ? functions.upper
                                             : functions.initcap,
                           TypeId::kText, std::move(call.args), *collation);
    if (is_like) return loose_like(std::move(call), *collation);
    if (searches || (ignores_case && !collation->is_deterministic))
        fail_at(position, sqlstate::kFeatureNotSupported,
                "nondeterministic collations are not supported for {}", ignores_case ? "ILIKE" : name);
    if (ignores_case) {
        for (Expression& side : std::span(call.args).first(2))
            side = with_locale(functions.lower, TypeId::kText, list_of(std::move(side)), *collation);
        return call;
    }
    for (Expression& arg : call.args) arg = keyed_text(std::move(arg), *collation);
    call.type = call.args[0].type;
    return text_of_key(std::move(call), derived);
}

}  // namespace sortie::engine
