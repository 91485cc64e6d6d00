// Which statement it is, and those that copy or maintain tables.

#include "planner/parser/grammar.hpp"
#include "types/ascii.hpp"

namespace sortie::engine::syntax {

Statement Grammar::statement() {
    Statement out;

    refuse(
        "call, checkpoint, close, cluster, declare, do, fetch, grant, import, listen, load, lock, "
        "move, notify, prepare transaction, "
        "reassign, refresh, revoke, security label, unlisten, set transaction, set session characteristics, "
        "set session transaction, set local transaction, set constraints, set role, set session role, set "
        "local role");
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
    } else if (sees_any("alter reindex")) {
        out.node = alter();
    } else if (accept("comment on")) {
        out.node = comment();
    } else if (sees_any("prepare execute deallocate")) {
        prepared_statement(out);
    } else if (accept("discard")) {
        if (!sees_any("all plans sequences temp temporary")) syntax_error();
        out.node = statement::Discard{accept("temporary") ? "temp" : take().text};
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
    } else if (sees_any("begin start commit end rollback abort savepoint release")) {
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
        std::optional<Name> into;
        into_ = sees("select") && !out.explain ? &into : nullptr;
        std::unique_ptr<Query> rows = query();
        if (into) {
            out.node = CreateTable{.name = std::move(*into), .query = std::move(rows)};
        } else {
            out.node = std::move(rows);
        }
    }
    close_with_clause(out.with);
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
    if (token().kind == Token::Kind::kParameter) {
        out.path = primary();
    } else if (!accept("stdin") && !accept("stdout")) {
        out.path = Expr{position(), Literal{Literal::Kind::kString, string()}};
    }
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
        out.node = Truncate{table_names(), accept("restart identity")};
        accept("continue identity");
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
