// FROM: tables, functions, subqueries and joins.

#include "planner/parser/grammar.hpp"
#include "types/ascii.hpp"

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
    while (sees_any("cross natural join inner left right full")) {
        const bool cross = accept("cross");
        const bool natural = !cross && accept("natural");
        const JoinKind kind = cross             ? JoinKind::kInner
                              : accept("left")  ? JoinKind::kLeft
                              : accept("right") ? JoinKind::kRight
                              : accept("full")  ? JoinKind::kFull
                                                : JoinKind::kInner;
        accept(kind == JoinKind::kInner ? "inner" : "outer");
        join_onto(left, kind, natural, cross);
        level.wrap();
    }
    return left;
}

void Grammar::join_onto(FromItem& left, JoinKind kind, bool natural, bool cross) {
    const std::size_t at = position();
    expect("join");
    Join join{.kind = kind, .natural = natural};
    join.sides.push_back(std::move(left));
    join.sides.push_back(natural || cross ? table() : joined_table());
    if (!natural && !cross) {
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
    refuse("lateral, rows from");
    meter().charge(sizeof(FromItem));
    FromItem item{position()};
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
        wrap_in(path, FunctionCall{"read_csv"}, item.position);
        item.node = TableFunction{std::move(path)};
    } else if ((sees_name() && next_token().text == "(") || sees("left (") || sees("right (") ||
               sees_catalog_call()) {
        accept("pg_catalog .");
        item.node = TableFunction{function_call(label()), accept("with ordinality")};
        TokenCursor ahead = *this;
        ahead.accept("as");
        if (ahead.sees_name()) ahead.take();
        if (ahead.accept("(") && ahead.next_token().kind == Token::Kind::kWord)
            unsupported("a column definition list");
    } else {
        if (sees_any(
                "cast current_date current_time current_timestamp localtime localtimestamp current_catalog "
                "current_role current_schema current_user session_user system_user user"))
            unsupported(to_upper(token().text) + " in FROM");
        named_table(item);
    }
    item.alias = alias();
    refuse("tablesample");
    return item;
}

void Grammar::named_table(FromItem& out) {
    const Name& table = out.node.emplace<Name>(relation());
    out.position = table.position;
    const auto common = std::find_if(common_tables_.rbegin(), common_tables_.rend(),
                                     [&](const auto& entry) { return entry.first == table.text; });
    if (common != common_tables_.rend()) ++common->second;
}

bool Grammar::sees_catalog_call() const {
    return sees("pg_catalog .") && token_after(token_after(next_token())).text == "(";
}

Alias Grammar::alias() {
    if (!accept("as") && !sees_name()) return {};
    return {name().text, optional_names()};
}

}  // namespace sortie::engine::syntax
