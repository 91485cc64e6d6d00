// FROM: tables, functions, subqueries and joins.

#include "planner/parser/grammar.hpp"
#include "planner/plan/expression_parts.hpp"
#include "types/ascii.hpp"
#include "types/row_layout.hpp"

namespace sortie::engine::syntax {

std::vector<FromItem> Grammar::from_list() {
    std::vector<FromItem> items;
    do {
        items.push_back(joined_table());
    } while (accept(","));
    return items;
}

FromItem Grammar::joined_table() {
    Level level(*this);
    FromItem left = table();
    while (sees_any("cross natural join inner left right full") || sees_asof_join()) {
        const bool as_of = accept("asof");
        if (as_of && sees_any("right full")) unsupported("ASOF " + to_upper(token().text) + " JOIN");
        const bool cross = accept("cross");
        const std::size_t at = position();
        const bool natural = !cross && accept("natural");
        const JoinKind kind = cross             ? JoinKind::kInner
                              : accept("left")  ? JoinKind::kLeft
                              : accept("right") ? JoinKind::kRight
                              : accept("full")  ? JoinKind::kFull
                                                : JoinKind::kInner;
        accept(kind == JoinKind::kInner ? "inner" : "outer");
        join_onto(left, {.kind = kind, .natural = natural, .as_of = as_of, .natural_position = at}, cross);
        level.wrap();
    }
    return left;
}

void Grammar::join_onto(FromItem& left, Join join, bool cross) {
    const std::size_t at = position();
    expect("join");
    join.sides.push_back(std::move(left));
    join.sides.push_back(join.natural || cross ? table() : joined_table());
    join.end = previous_end();
    if (!join.natural && !cross) {
        if (sees("using (") && accept("using")) {
            join.using_columns = optional_names();
            if (sees("as")) unsupported("an alias for USING");
        } else {
            expect("on");
            join.on = expression();
        }
    }
    left = {at, std::move(join)};
}

FromItem Grammar::table() {
    const bool is_lateral = accept("lateral");
    meter().charge(sizeof(FromItem));
    FromItem item{.position = position(), .start = position()};
    if (accept("(")) {
        if (sees_query()) {
            item.node = query();
        } else {
            item = joined_table();
            auto* first = std::get_if<std::unique_ptr<Query>>(&item.node);
            if (!item.alias.name.empty() || (first == nullptr && !std::holds_alternative<Join>(item.node)))
                syntax_error();
            if (first != nullptr && sees_more_of_query()) *first = query(std::move(*first));
        }
        expect(")");
    } else if (token().kind == Token::Kind::kString) {
        Expr path = primary();
        wrap_in(path, FunctionCall{std::string(kBarePath)}, item.position);
        item.node = TableFunction{list_of(std::move(path))};
    } else if ((sees_name() && next_token().text == "(") || sees("left (") || sees("right (") ||
               sees_catalog_call() || sees("rows from (")) {
        item.node = table_function();
    } else {
        if (sees_any(
                "cast current_date current_time current_timestamp localtime localtimestamp current_catalog "
                "current_role current_schema current_user session_user system_user user"))
            unsupported(to_upper(token().text) + " in FROM");
        named_table(item);
    }
    if (is_lateral && (std::holds_alternative<Name>(item.node) || std::holds_alternative<Join>(item.node)))
        syntax_error();
    item.lateral = is_lateral;
    const auto* function = std::get_if<TableFunction>(&item.node);
    function != nullptr && function->has_column_types ? record_definition(item)
                                                      : static_cast<void>(item.alias = alias());
    item.end = previous_end();
    refuse("tablesample");
    return item;
}

TableFunction Grammar::table_function() {
    TableFunction function;
    const bool has_several = accept("rows from (");
    do {
        accept("pg_catalog .");
        function.calls.push_back(function_call(label()));
        if (has_several && sees("as")) unsupported("a column definition list");
    } while (has_several && accept(","));
    if (has_several) expect(")");
    function.ordinality = accept("with ordinality");
    TokenCursor ahead = *this;
    ahead.accept("as");
    if (ahead.sees_name()) ahead.take();
    function.has_column_types =
        !sees_qualify_clause() && ahead.accept("(") && ahead.next_token().kind == Token::Kind::kWord;
    return function;
}

void Grammar::record_definition(FromItem& item) {
    accept("as");
    if (!sees("(")) item.alias.name = name().text;
    expect("(");
    do {
        if (item.alias.columns.size() == kMaxColumns)
            fail_at(position(), sqlstate::kTooManyColumns, "a list can name at most {} columns", kMaxColumns);
        item.alias.columns.push_back(name());
        std::get<TableFunction>(item.node).column_types.push_back(type());
    } while (accept(","));
    expect(")");
}

void Grammar::named_table(FromItem& out) {
    const Name& table = out.node.emplace<Name>(relation());
    out.position = table.position;
    if (table.schema == Schema::kUnsaid) note_table_name(table.text);
}

bool Grammar::sees_catalog_call() const {
    return sees("pg_catalog .") && token_after(token_after(next_token())).text == "(";
}

Alias Grammar::alias() {
    if (!accept("as") && (!sees_name() || sees_qualify_clause() || (sees_asof_join() && !is_asof_an_alias())))
        return {};
    return {name().text, optional_names()};
}

}  // namespace sortie::engine::syntax
