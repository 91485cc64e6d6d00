// CREATE and DROP.

#include "planner/parser/grammar.hpp"
#include "types/ascii.hpp"

namespace sortie::engine::syntax {

void Grammar::create(Statement& out) {
    const bool or_replace = accept("or replace");
    const bool is_temporary = temporary();
    const bool is_plain = !or_replace && !is_temporary;
    if (accept("view")) {
        out.node = create_view(or_replace, is_temporary);
    } else if (!or_replace && accept("table")) {
        out.node = create_table(is_temporary);
    } else if (!or_replace && accept("sequence")) {
        const bool if_not_exists = accept("if not exists");
        CreateSequence& sequence =
            out.node.emplace<CreateSequence>(CreateSequence{new_name(is_temporary), if_not_exists});
        while (sequence_option(sequence.options)) continue;
    } else if (is_plain && sees_any("index unique")) {
        out.node = create_index();
    } else if (is_plain && accept("collation")) {
        out.node = create_collation();
    } else if (sees_any("access constraint default event procedural text trusted")) {
        unsupported(to_upper("CREATE " + token().text + " " + next_token().text));
    } else if (sees_any("conversion group language subscription transform aggregate cast database "
                        "domain extension foreign function materialized "
                        "operator policy procedure publication recursive role rule schema server "
                        "statistics tablespace trigger type user")) {
        unsupported("CREATE " + to_upper(token().text) + (sees_any("materialized recursive") ? " VIEW" : ""));
    } else {
        syntax_error();
    }
}

bool Grammar::temporary() {
    if (accept("unlogged")) return false;
    if (sees_any("local global") && is_among(next_token().text, "temp temporary")) take();
    return accept("temp") || accept("temporary");
}

Name Grammar::new_name(bool is_temporary) {
    Name made = table_name();
    if (made.schema == Schema::kInformation) fail_unsupported(made.position, "changing the system catalog");
    if (is_temporary && made.schema == Schema::kPublic)
        fail_at(made.position, sqlstate::kInvalidTableDefinition,
                "cannot create temporary relation in non-temporary schema");
    if (is_temporary) made.schema = Schema::kTemporary;
    return made;
}

CreateTable Grammar::create_table(bool is_temporary) {
    CreateTable table{.if_not_exists = accept("if not exists")};
    table.name = new_name(is_temporary);
    refuse("partition of, of");
    TokenCursor ahead = *this;
    const bool has_only_names =
        ahead.accept("(") && !ahead.sees(")") && is_among(ahead.next_token().text, ", )");
    if (has_only_names || !sees("(")) {
        table.column_names = optional_names();
        table_options(table);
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
        if (std::optional<Constraint> own = constraint(nullptr)) {
            table.constraints.push_back(std::move(*own));
        } else {
            table.columns.push_back(column_definition());
        }
    } while (accept(","));
    expect(")");
    table_options(table);
    return table;
}

void Grammar::table_options(CreateTable& table) {
    accept("without oids");
    refuse("inherits, partition by, using, with");
    if (const std::size_t at = position(); accept("on commit")) {
        table.on_commit = accept("drop")                                  ? OnCommit::kDrop
                          : expect_either("delete rows", "preserve rows") ? OnCommit::kDeleteRows
                                                                          : OnCommit::kPreserveRows;
        if (table.name.schema != Schema::kTemporary)
            fail_at(at, sqlstate::kInvalidTableDefinition, "ON COMMIT can only be used on temporary tables");
    }
    refuse("tablespace");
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
    index_keys(out.index);
    out.index.nulls_are_equal = !accept("nulls distinct") && accept("nulls not distinct");
    refuse("include, with, tablespace");
    if (accept("where")) out.index.where = written_expression();
    return out;
}

void Grammar::index_keys(IndexDefinition& index) {
    expect("(");
    do {
        IndexDefinition::Key key{{"expr", position()}};
        if (!sees("(") && !is_among(next_token().text, "( .")) {
            key.name = name();
        } else {
            Expr value = primary();
            const Expr* named = &value;
            while (named->as<Cast>()) named = named->args.data();
            if (const auto* call = named->as<FunctionCall>()) key.name.text = call->name;
            if (const auto* column = named->as<ColumnName>()) key.name.text = column->column;
            if (!value.as<ColumnName>())
                key.expression = WrittenText{text_since(key.name.position), key.name.position};
        }
        if ((sees_name() && !sees("nulls")) || sees("collate"))
            unsupported("an operator class or collation in an index");
        key.direction = direction();
        index.keys.push_back(std::move(key));
    } while (accept(","));
    expect(")");
}

CreateView Grammar::create_view(bool or_replace, bool is_temporary) {
    CreateView view{new_name(is_temporary), optional_names(), or_replace};
    if (sees("with")) unsupported("a view with options");
    expect("as");
    view.query.start = position();
    query();
    view.query.sql = text_since(view.query.start);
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

statement::ObjectKind Grammar::object_kind(std::string_view verb) {
    using enum statement::ObjectKind;
    if (token().kind != Token::Kind::kWord) syntax_error();
    if (!sees_any("table index view sequence") && !(verb == "DROP" && sees("collation")))
        unsupported(fmt::format("{} {}", verb, to_upper(token().text)));
    const std::string kind = take().text;
    return kind == "table"      ? kTable
           : kind == "index"    ? kIndex
           : kind == "view"     ? kView
           : kind == "sequence" ? kSequence
                                : kCollation;
}

statement::Drop Grammar::drop() {
    statement::Drop out{object_kind("DROP")};
    refuse("concurrently");
    out.if_exists = accept("if exists");
    out.names = table_names();
    out.cascade = !accept("restrict") && accept("cascade");
    return out;
}

}  // namespace sortie::engine::syntax
