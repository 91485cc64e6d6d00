// CREATE and DROP.

#include "planner/parser/grammar.hpp"
#include "types/ascii.hpp"

namespace sortie::engine::syntax {

void Grammar::create(Statement& out) {
    const bool or_replace = accept("or replace");
    if (sees_any("temp temporary local global")) unsupported("CREATE TEMPORARY");
    if (accept("view")) {
        out.node = create_view(or_replace);
    } else if (!or_replace && (accept("table") || accept("unlogged table"))) {
        out.node = create_table();
    } else if (!or_replace && sees_any("index unique")) {
        out.node = create_index();
    } else if (!or_replace && accept("collation")) {
        out.node = create_collation();
    } else if (sees_any("access constraint default event procedural text trusted unlogged")) {
        unsupported(to_upper("CREATE " + token().text + " " + next_token().text));
    } else if (sees_any("conversion group language subscription transform aggregate cast database "
                        "domain extension foreign function materialized "
                        "operator policy procedure publication recursive role rule schema sequence server "
                        "statistics tablespace trigger type user")) {
        unsupported("CREATE " + to_upper(token().text) + (sees_any("materialized recursive") ? " VIEW" : ""));
    } else {
        syntax_error();
    }
}

CreateTable Grammar::create_table() {
    CreateTable table{.if_not_exists = accept("if not exists")};
    table.name.name = table_name().text;
    refuse("partition of, of");
    TokenCursor ahead = *this;
    const bool has_only_names =
        ahead.accept("(") && !ahead.sees(")") && is_among(ahead.next_token().text, ", )");
    if (has_only_names || !sees("(")) {
        table.name.columns = optional_names();
        table_options();
        expect("as");
        refuse("execute");
        table.query = query();
        table.with_data = accept("with data") || !accept("with no data");
        return table;
    }
    expect("(");
    if (sees(")")) unsupported("a table without columns");
    do {
        refuse("like");
        if (sees("exclude (")) unsupported("EXCLUDE");
        if (!key_constraint(table, nullptr)) column_definition(table);
    } while (accept(","));
    expect(")");
    table_options();
    return table;
}

void Grammar::table_options() {
    accept("without oids");
    refuse("inherits, partition by, using, with, on commit, tablespace");
}

void Grammar::column_definition(CreateTable& table) {
    ColumnDefinition column{name(), type()};
    for (;;) {
        refuse("generated, storage, compression, no inherit, enforced, not enforced");
        if (key_constraint(table, &column.name) || accept("null")) continue;
        if (accept("not null")) {
            column.not_null = true;
        } else if (!column.default_value && accept("default")) {
            const std::size_t start = position();
            column.default_value = expression(Precedence::kNot);
            column.default_sql = text_since(start);
        } else if (accept("collate")) {
            column.collation = collation_name();
        } else {
            return table.columns.push_back(std::move(column));
        }
    }
}

/// `column` is null for a constraint that stands by itself.
bool Grammar::key_constraint(CreateTable& table, const Name* column) {
    IndexDefinition key{.name = {"", position()}, .unique = true};
    if (accept("constraint")) key.name = name();
    refuse("check, references, foreign key, exclude using");
    if (column == nullptr && sees("not null")) unsupported("NOT NULL as a constraint of the table");
    key.primary = accept("primary key");
    if (!key.primary && !accept("unique")) return false;
    accept("nulls distinct");
    refuse("nulls not distinct");
    if (column == nullptr && !sees("(")) syntax_error();
    for (Name& name : column != nullptr ? std::vector{*column} : optional_names())
        key.columns.emplace_back(std::move(name), Direction{});
    accept("not deferrable");
    refuse("include, with, using index, deferrable, initially");
    table.constraints.push_back(std::move(key));
    return true;
}

CreateIndex Grammar::create_index() {
    CreateIndex out;
    out.index.unique = accept("unique");
    expect("index");
    refuse("concurrently");
    out.if_not_exists = accept("if not exists");
    if (out.if_not_exists || !sees("on")) out.index.name = name();
    expect("on");
    out.table = relation();
    if (accept("using") && !accept("btree")) unsupported("an index method other than btree");
    expect("(");
    do {
        if (sees("(") || is_among(next_token().text, "( .")) unsupported("an index on an expression");
        Name column = name();
        out.index.columns.emplace_back(std::move(column), direction());
        if (sees_name() || sees("collate")) unsupported("an operator class or collation in an index");
    } while (accept(","));
    expect(")");
    accept("nulls distinct");
    if (sees("where")) unsupported("a partial index");
    refuse("include, nulls not distinct, with, tablespace");
    return out;
}

CreateView Grammar::create_view(bool or_replace) {
    CreateView view{{table_name().text, optional_names()}, or_replace};
    if (sees("with")) unsupported("a view with options");
    expect("as");
    const std::size_t start = position();
    view.query = query();
    view.sql = text_since(start);
    view.has_bare_asof_join = has_bare_asof_join_;
    if (sees("with")) unsupported("WITH CHECK OPTION");
    return view;
}

Name Grammar::collation_name() {
    if (!accept("pg_catalog .")) accept("public .");
    return sees("default") ? label() : name();
}

CreateCollation Grammar::create_collation() {
    CreateCollation out{.if_not_exists = accept("if not exists")};
    out.name = table_name();
    if (accept("from")) {
        out.model = collation_name();
        return out;
    }
    expect("(");
    do {
        Option& option = out.options.emplace_back(Option{label()});
        if (accept("="))
            option.value = token().kind == Token::Kind::kString || token().kind == Token::Kind::kNumber
                               ? take().text
                               : label().text;
    } while (accept(","));
    expect(")");
    return out;
}

statement::Drop Grammar::drop() {
    using enum statement::ObjectKind;
    if (token().kind != Token::Kind::kWord) syntax_error();
    if (!sees_any("table index view collation")) unsupported("DROP " + to_upper(token().text));
    const std::string kind = take().text;
    statement::Drop out{kind == "table"   ? kTable
                        : kind == "index" ? kIndex
                        : kind == "view"  ? kView
                                          : kCollation};
    refuse("concurrently");
    out.if_exists = accept("if exists");
    for (Name& object : table_names()) out.names.push_back(std::move(object.text));
    out.cascade = !accept("restrict") && accept("cascade");
    return out;
}

}  // namespace sortie::engine::syntax
