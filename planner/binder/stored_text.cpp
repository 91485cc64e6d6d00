#include "planner/binder/stored_text.hpp"

#include "planner/binder/override.hpp"
#include "planner/binder/table_scans.hpp"
#include "planner/plan/constant_folding.hpp"
#include "planner/plan/expression_parts.hpp"
#include "planner/plan/traversal.hpp"
#include "types/ascii.hpp"
#include "types/collator.hpp"
#include "types/failure.hpp"
#include "types/functions/collated.hpp"
#include "types/positions.hpp"
#include "types/tzdata.hpp"

namespace sortie::engine {
namespace {

/// Moves the position of any error from a part of a statement to the whole.
template <class Work>
auto at_offset(std::size_t start, const Work& work) {
    try {
        return work();
    } catch (const Error& error) {
        throw Error(error.sqlstate(), error.what(), start + error.position().value_or(0), error.hint());
    }
}

bool has_parameter(const syntax::Expr& expr) {
    return expr.as<syntax::Parameter>() || std::ranges::any_of(expr.args, has_parameter);
}
bool has_query(const syntax::Expr& expr) {
    return expr.as<syntax::Subquery>() || std::ranges::any_of(expr.args, has_query);
}

std::shared_ptr<RowRules> bind_computed_columns(const Table& table, TableExpressions& expressions) {
    auto rules = std::make_shared<RowRules>();
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        if (table.columns[i].role != ColumnRole::kComputed) continue;
        rules->computed.push_back(i);
        const auto index = std::ranges::find_if(
            table.indexes, [&](const Index& own) { return contains(own.keys, i, &IndexKey::column); });
        rules->conditions.push_back(index != table.indexes.end() ? index->condition : std::nullopt);
        rules->values.push_back(expressions.value_of(i));
        if (without_modifiers(rules->values.back().type) != without_modifiers(table.columns[i].type))
            fail(sqlstate::kObjectNotInPrerequisiteState, "the indexed expression {} has changed its type",
                 table.columns[i].default_sql);
    }
    return rules;
}

std::string versions_behind(const RowRules& rules) {
    const auto calls = [&](auto test) {
        return std::ranges::any_of(rules.values, [&](const Expression& value) {
            return any_part(value, [&](const Expression& part) {
                return part.as<Call>() && test(*part.as<Call>()->function);
            });
        });
    };
    const CollatedFunctions& icu = collated_functions();
    const bool uses_icu = calls([&](const Function& own) {
        return contains(
            std::array{&icu.sort_key, &icu.keyed_text, &icu.lower, &icu.upper, &icu.initcap, &icu.like},
            &own);
    });
    const bool uses_zones = calls([](const Function& own) {
        return is_among(own.name, "timezone date_trunc date_add date_subtract make_timestamptz");
    });
    const bool names_place =
        uses_zones && std::ranges::any_of(rules.values, [](const Expression& value) {
            return any_part(value, [](const Expression& part) {
                const auto* constant = part.as<Constant>();
                return part.type.is(TypeId::kText) &&
                       (constant == nullptr ||
                        (!is_null(constant->value) &&
                         find_zone_history(std::get<std::string>(constant->value)) &&
                         !TimeZone::named(std::get<std::string>(constant->value)).is_utc()));
            });
        });
    return (uses_icu ? "ICU " + icu_version() + " " : "") + (names_place ? "tzdata " + tzdata_version() : "");
}

bool has_computed_column(const Table& table) {
    return contains(table.columns, ColumnRole::kComputed, &TableColumn::role);
}

}  // namespace

TextBinder::TextBinder(const BindEnvironment& environment, bool is_temporary) : environment_(environment) {
    query.zone = environment.zone;
    typing_.sees_temporary = is_temporary;
}

ViewText::ViewText(const syntax::WrittenText& written, const BindEnvironment& environment)
    : TextBinder(environment, true) {
    at_offset(written.start, [&] { bind(written.sql, BareAsof::kJoin); });
}

ViewText::ViewText(const View& view, const BindEnvironment& environment)
    : TextBinder(environment, view.is_temporary) {
    typing_.is_in_stored_text = true;
    try {
        bind(view.sql, view.has_bare_asof_join ? BareAsof::kJoin : BareAsof::kAlias);
    } catch (const Error& error) {
        throw Error(error.sqlstate(), fmt::format("{} (in view \"{}\")", error.what(), view.name), {},
                    error.hint());
    }
}

void ViewText::bind(const std::string& sql, BareAsof bare_asof) {
    std::size_t offset = 0;
    const std::optional<ParsedStatement> parsed =
        parse_next(sql, offset, environment_.memory.budget(), environment_.meter.interrupt(), bare_asof);
    const auto* text = parsed ? std::get_if<std::unique_ptr<syntax::Query>>(&parsed->tree->node) : nullptr;
    if (text == nullptr) fail(sqlstate::kDataCorrupted, "a stored query is damaged");
    if (parsed->parameter_count > 0) fail(sqlstate::kUndefinedParameter, "a view cannot have parameters");
    typing_.mentions = &mentions;
    binder_.named().bind_with(parsed->tree->with);
    rows = binder_.bind_query(**text);
}

std::vector<std::string> ViewText::dependencies(std::string_view sql) {
    std::vector<std::string> names = binder_.from().dependencies();
    for (const Collation& collation : query.collations)
        add_once(names, catalog_name_of_collation(collation.name));
    for (const syntax::Name& sequence : sequences_named_in(sql)) add_once(names, sequence.text);
    return names;
}

TableExpressions::TableExpressions(const Table& table, const BindEnvironment& environment)
    : TextBinder(environment, table.is_temporary), table_(table) {
    block_.scope = scope_of(table, table.name, add_columns_of(table, query));
}

TableExpressions::Bound TableExpressions::bind(const std::string& sql, std::string_view clause,
                                               std::optional<Type> type, const Table& spelling) {
    const syntax::Expr expr = parse_expression(sql);
    if (has_parameter(expr) || has_query(expr))
        fail(sqlstate::kFeatureNotSupported, "cannot use a subquery or parameter in {}", clause);
    Mentions mentions;
    const Override noting(typing_.mentions, &mentions);
    typing_.has_read_zone = false;
    block_.start_clause(clause);
    Operand value = binder_.expressions().bind(expr);
    Bound bound{type ? typing_.argument_of(clause, std::move(value), *type)
                     : typing_.settle(std::move(value))};
    bound.sql = print_resolved(
        sql, mentions,
        type_to_pin_ ? cast_edits(sql, mentions, *type_to_pin_) : column_edits(sql, mentions, spelling));
    bound.columns = std::move(mentions.used);
    bound.is_immutable = !typing_.has_read_zone && !any_part(bound.value, [](const Expression& part) {
        // Another connection would lack the host's function, however pure.
        const Function* function = part.as<Call>() ? part.as<Call>()->function : nullptr;
        return function && (function->state || function->volatility != Volatility::kImmutable);
    });
    fold_constants(bound.value, environment_.meter.interrupt(), &query.zone);
    return bound;
}

TableExpressions::Bound TableExpressions::bind_new(const syntax::WrittenText& written,
                                                   std::string_view clause, std::optional<Type> type) {
    return at_offset(written.start, [&] { return bind(written.sql, clause, type, table_); });
}

TableExpressions::Bound TableExpressions::bind_stored(const std::string& sql, std::optional<Type> type,
                                                      const Table* spelling) {
    const Override in_utc(typing_.is_in_stored_text, true);
    try {
        return bind(sql, "a stored expression", type, spelling != nullptr ? *spelling : table_);
    } catch (const Error& error) {
        throw Error(error.sqlstate(),
                    fmt::format("{} (in {}, of table \"{}\")", error.what(), sql, table_.name), {},
                    error.hint());
    }
}

std::string TableExpressions::with_casts(const std::string& sql, TypeId given, std::optional<Type> type) {
    const Override pinning(type_to_pin_, std::optional(given));
    return bind_stored(sql, type).sql;
}

Expression TableExpressions::value_of(std::size_t column) {
    const TableColumn& own = table_.columns[column];
    return own.role == ColumnRole::kComputed ? bind_stored(own.default_sql).value
                                             : reference_to(static_cast<ColumnId>(column), query);
}

Expression TableExpressions::assigned(Expression value, const TableColumn& column) {
    return typing_.for_column({std::move(value)}, column.name, column.type);
}

std::string library_versions_of(const Table& table, const BindEnvironment& environment) {
    if (!has_computed_column(table)) return {};
    TableExpressions expressions(table, environment);
    return versions_behind(*bind_computed_columns(table, expressions));
}

std::shared_ptr<const RowRules> bind_row_rules(const Table& table, const BindEnvironment& environment) {
    if (table.checks.empty() && !has_computed_column(table)) return nullptr;
    TableExpressions expressions(table, environment);
    const std::shared_ptr<RowRules> rules = bind_computed_columns(table, expressions);
    if (!table.library_versions.empty() && table.library_versions != versions_behind(*rules)) {
        throw Error(sqlstate::kObjectNotInPrerequisiteState,
                    fmt::format("an index of table \"{}\" was built with another version: {}", table.name,
                                table.library_versions),
                    {}, "REINDEX the table, or drop the index.");
    }
    for (const Check& check : table.checks)
        rules->checks.push_back(expressions.bind_stored(check.sql, TypeId::kBoolean).value);
    rules->columns = std::move(expressions.query.columns);
    return rules;
}

std::shared_ptr<const RowRules> rules_for_reading(const Table& table, const BindEnvironment& environment) {
    try {
        return has_computed_column(table) ? bind_row_rules(table, environment) : nullptr;
    } catch (const Error& error) {
        if (!is_among(std::string_view(error.sqlstate()).substr(0, 2), "0A 22 42 55")) throw;
        return nullptr;
    }
}

}  // namespace sortie::engine
