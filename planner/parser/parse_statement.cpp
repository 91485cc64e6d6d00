// Which statement it is, and those that read, change or maintain tables.

#include "planner/parser/grammar.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine::syntax {

Statement Grammar::statement() {
    Statement out;
    if (sees_any("alter")) unsupported("ALTER " + to_upper(next_token().text));
    refuse(
        "call, checkpoint, close, cluster, comment, deallocate, declare, discard, do, execute, fetch, "
        "grant, import, listen, load, lock, move, notify, prepare, reassign, refresh, reindex, release, "
        "revoke, savepoint, security label, unlisten, set transaction, set session characteristics, "
        "set session transaction, set local, set constraints, set role, set session role");
    if (accept("explain")) {
        out.explain = sees("(") && !is_among(next_token().text, "select with values table (")
                          ? options()
                          : std::vector<Option>();
        for (Option& option : *out.explain) {
            if (option.name.text == "analyse") option.name.text = "analyze";
        }
        if (sees_any("analyze analyse")) out.explain->push_back({{"analyze", take().start}});
        if (sees("verbose")) out.explain->push_back({label()});
        if (sees_any("create declare execute refresh")) unsupported("EXPLAIN " + to_upper(token().text));
        data_statement(out);
    } else if (accept("create")) {
        create(out);
    } else if (accept("drop")) {
        out.node = drop();
    } else if (accept("copy")) {
        out.node = copy();
    } else if (accept("set")) {
        out.node = set();
    } else if (accept("reset")) {
        out.node = statement::Set{setting_name(), {}, true};
    } else if (accept("show")) {
        statement::Show show{setting_name()};
        if (show.name == "storage" && !at_statement_end()) show.table = table_name().text;
        out.node = std::move(show);
    } else if (sees_any("begin start commit end rollback abort")) {
        out.node = transaction();
    } else if (sees_any("truncate analyze analyse vacuum check")) {
        maintenance(out);
    } else {
        data_statement(out);
    }
    return out;
}

void Grammar::data_statement(Statement& out) {
    out.with = with_clause();
    refuse("merge");
    if (accept("insert into")) {
        out.node = insert();
    } else if (sees_any("update delete")) {
        out.node = modify();
    } else {
        out.node = query();
    }
    refuse("on conflict, returning");
    close_with_clause(out.with);
}

Insert Grammar::insert() {
    Insert out{table_name()};
    if (accept("as")) name();
    if (sees("(") && !is_among(next_token().text, "select with table (") && !sees("( values ("))
        out.columns = optional_names();
    refuse("overriding");
    if (!out.columns.empty() || !accept("default values")) out.source = query();
    return out;
}

Modify Grammar::modify() {
    Modify out;
    const bool is_update = expect_either("update", "delete from");
    out.table = {position(), relation()};
    if (accept("as") || (sees_name() && !sees("set"))) out.table.alias.name = name().text;
    if (is_update) {
        expect("set");
        do {
            assignment(out);
        } while (accept(","));
    }
    if (accept(is_update ? "from" : "using")) out.from = from_list();
    refuse("where current of");
    if (accept("where")) out.where = expression();
    return out;
}

void Grammar::assignment(Modify& update) {
    std::vector<Name> columns = optional_names();
    if (columns.empty()) {
        Name column = name();
        if (sees("[")) unsupported("assigning to an element of an array");
        expect("=");
        update.assignments.emplace_back(std::move(column), expression());
        return;
    }
    expect("=");
    Expr row = expression();
    if (row.as<Subquery>() != nullptr) unsupported("assigning several columns from a subquery");
    for (const Expr& field : row.args) {
        if (field.as<ColumnName>() && field.as<ColumnName>()->column.empty())
            unsupported("a whole row as a value");
    }
    if (!row.is(Construct::kRow) || row.args.size() != columns.size()) {
        fail_at(row.position, sqlstate::kSyntaxError, "number of columns does not match number of values");
    }
    for (std::size_t i = 0; i < columns.size(); ++i)
        update.assignments.emplace_back(std::move(columns[i]), std::move(row.args[i]));
}

Copy Grammar::copy() {
    Copy out;
    refuse("binary");
    if (accept("(")) {
        out.query = query();
        expect(")");
    } else {
        out.table = table_name();
        out.columns = optional_names();
    }
    if (out.query || !accept("from")) {
        expect("to");
        if (!out.query) out.query = query_of_table(out.table, out.columns);
    }
    refuse("program");
    if (!accept("stdin") && !accept("stdout")) out.path = string();
    refuse("using delimiters, delimiters");
    accept("with");
    out.options = sees("(") ? options() : old_copy_options();
    if (sees("where")) unsupported("COPY with WHERE");
    return out;
}

std::vector<Option> Grammar::options() {
    std::vector<Option> list;
    expect("(");
    do {
        Option& option = list.emplace_back(Option{label()});
        if (sees("(") && next_token().kind == Token::Kind::kString)
            unsupported("a column's name as a string");
        option.columns = optional_names();
        accept("+");
        if (option.columns.empty() && !sees_any(", )") && !at_statement_end()) option.value = take().text;
    } while (accept(","));
    expect(")");
    return list;
}

std::vector<Option> Grammar::old_copy_options() {
    std::vector<Option> list;
    while (sees_any("csv binary header freeze delimiter null quote escape encoding force")) {
        Option& option = list.emplace_back(Option{label()});
        std::string& key = option.name.text;
        if (key == "csv" || key == "binary") {
            option.value = std::exchange(key, "format");
        } else if (key == "force") {
            key = accept("quote")                     ? "force_quote"
                  : expect_either("null", "not null") ? "force_null"
                                                      : "force_not_null";
            do {
                if (sees("*")) {
                    option.value = take().text;
                } else {
                    option.columns.push_back(name());
                }
            } while (accept(","));
        } else if (key != "header" && key != "freeze") {
            accept("as");
            option.value = string();
        }
    }
    return list;
}

std::vector<Name> Grammar::table_names() {
    std::vector<Name> tables;
    do {
        tables.push_back(relation());
    } while (accept(","));
    if (sees("(")) unsupported("a list of columns here");
    return tables;
}

void Grammar::maintenance(Statement& out) {
    if (accept("check")) {
        expect("database");
        out.node = statement::CheckDatabase{};
    } else if (accept("truncate")) {
        accept("table");
        out.node = Truncate{table_names()};
        if (!accept("restart identity")) accept("continue identity");
        if (!accept("cascade")) accept("restrict");
    } else if (take().text != "vacuum") {
        if (sees_any("verbose (")) unsupported("ANALYZE with options");
        out.node = Analyze{at_statement_end() ? std::vector<Name>() : table_names()};
    } else {
        statement::Vacuum vacuum;
        accept("full");
        accept("freeze");
        vacuum.analyze = accept("analyze") || accept("analyse");
        if (accept("into")) vacuum.into = string();
        if (!at_statement_end()) unsupported("VACUUM with options or of single tables");
        out.node = std::move(vacuum);
    }
}

}  // namespace sortie::engine::syntax
