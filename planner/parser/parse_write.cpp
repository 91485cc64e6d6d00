// INSERT, UPDATE and DELETE.

#include "planner/parser/grammar.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine::syntax {

Insert Grammar::insert() {
    Insert out{table_name()};
    if (accept("as")) out.alias.name = name().text;
    if (sees("(") && !is_among(next_token().text, "select with table (") && !sees("( values ("))
        out.columns = optional_names();
    if (accept("overriding"))
        out.overriding = expect_either("system value", "user value") ? Insert::Overriding::kSystemValue
                                                                     : Insert::Overriding::kUserValue;
    if (!out.columns.empty() || !accept("default values")) out.source = query();
    if (sees("on conflict")) out.on_conflict = on_conflict();
    out.returning = returning();
    return out;
}

OnConflict Grammar::on_conflict() {
    OnConflict out{position()};
    expect("on conflict");
    if (accept("on constraint")) {
        out.target.name = name();
    } else if (sees("(")) {
        index_keys(out.target);
        if (accept("where")) out.target.where = written_expression();
    }
    expect("do");
    if (accept("nothing")) return out;
    expect("update");
    if (out.target.name.text.empty() && out.target.keys.empty())
        fail_at(out.position, sqlstate::kSyntaxError,
                "ON CONFLICT DO UPDATE requires inference specification or constraint name");
    out.assignments = assignments();
    if (accept("where")) out.where = expression();
    return out;
}

Modify Grammar::modify() {
    Modify out;
    const bool is_update = expect_either("update", "delete from");
    out.table = {position(), relation()};
    if (accept("as") || (sees_name() && !sees("set"))) out.table.alias.name = name().text;
    if (is_update) out.assignments = assignments();
    if (accept(is_update ? "from" : "using")) out.from = from_list();
    refuse("where current of");
    if (accept("where")) out.where = expression();
    out.returning = returning();
    return out;
}

Assignments Grammar::assignments() {
    Assignments out;
    expect("set");
    do {
        std::vector<Name> columns = optional_names();
        const bool is_row = !columns.empty();
        if (!is_row) columns.push_back(name());
        if (sees("[")) unsupported("assigning to an element of an array");
        expect("=");
        Expr row = expression();
        if (!is_row) wrap_in(row, Construct::kRow, row.position);
        if (row.as<Subquery>() != nullptr) unsupported("assigning several columns from a subquery");
        for (const Expr& field : row.args) {
            if (field.as<ColumnName>() && field.as<ColumnName>()->column.empty())
                unsupported("a whole row as a value");
        }
        if (!row.is(Construct::kRow) || row.args.size() != columns.size())
            fail_at(row.position, sqlstate::kSyntaxError,
                    "number of columns does not match number of values");
        for (std::size_t i = 0; i < columns.size(); ++i)
            out.emplace_back(std::move(columns[i]), std::move(row.args[i]));
    } while (accept(","));
    return out;
}

Returning Grammar::returning() {
    Returning out;
    if (!accept("returning")) return out;
    for (bool has_more = accept("with ("); has_more; has_more = expect_either(",", ")")) {
        Name& version = expect_either("old as", "new as") ? out.old_name : out.new_name;
        if (!version.text.empty()) syntax_error();
        version = name();
    }
    out.targets = targets();
    return out;
}

}  // namespace sortie::engine::syntax
