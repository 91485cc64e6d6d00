// ALTER, REINDEX and COMMENT.

#include "planner/parser/grammar.hpp"
#include "types/ascii.hpp"

namespace sortie::engine::syntax {

Alter Grammar::alter() {
    using enum statement::ObjectKind;
    if (accept("reindex")) {
        if (sees_any("( database schema system")) unsupported("REINDEX of anything but one table or index");
        const statement::ObjectKind kind = expect_either("table", "index") ? kTable : kIndex;
        refuse("concurrently");
        return {"REINDEX", kind, table_name(), false, {alteration::Reindex{}}};
    }
    expect("alter");
    if (sees("schema public owner to") || sees("collation")) {  // pg_dump gives everything an owner
        const std::string tag = "ALTER " + to_upper(take().text);
        collation_name();
        if (!accept("owner to")) unsupported(tag);
        label();
        return {tag, kCollation};
    }
    Alter out{"ALTER " + to_upper(token().text), object_kind("ALTER")};
    out.if_exists = accept("if exists");
    out.object = relation();
    if (accept("rename")) {
        out.actions.emplace_back(rename());
    } else if (out.kind == kSequence && !sees("owner to")) {
        SequenceOptions options;
        if (!sequence_option(options)) sees("set") ? unsupported("ALTER SEQUENCE SET") : syntax_error();
        while (sequence_option(options)) continue;
        out.actions.emplace_back(std::move(options));
    } else {
        do {
            table_alteration(out);
        } while (accept(","));
    }
    return out;
}

alteration::Rename Grammar::rename() {
    using enum alteration::Rename::Part;
    if (accept("to")) return {kWhole, {}, name()};
    alteration::Rename out{!accept("column") && accept("constraint") ? kConstraint : kColumn, name()};
    expect("to");
    out.to = name();
    return out;
}

void Grammar::table_alteration(Alter& out) {
    if (accept("owner to")) {
        label();
    } else if (accept("validate constraint")) {
        out.actions.emplace_back(alteration::Validate{name()});
    } else if (out.kind != statement::ObjectKind::kTable || sees("alter constraint") ||
               !sees_any("add drop alter")) {
        if (!sees_any("alter attach cluster depends detach disable enable force inherit no not of replica "
                      "reset set"))
            syntax_error();
        unsupported(fmt::format("{} ... {}", out.tag, to_upper(token().text + " " + next_token().text)));
    } else if (accept("add")) {
        if (sees("exclude (")) unsupported("EXCLUDE");
        if (std::optional<Constraint> added = constraint(nullptr))
            return out.actions.push_back(std::move(*added));
        accept("column");
        const bool if_not_exists = accept("if not exists");
        out.actions.emplace_back(alteration::AddColumn{column_definition(), if_not_exists});
    } else if (accept("drop")) {
        const bool is_constraint = !accept("column") && accept("constraint");
        const bool if_exists = accept("if exists");
        Name dropped = name();
        const bool cascade = !accept("restrict") && accept("cascade");
        out.actions.push_back(is_constraint
                                  ? Alter::Action(alteration::DropConstraint{std::move(dropped), if_exists})
                                  : alteration::DropColumn{std::move(dropped), if_exists, cascade});
    } else {
        expect("alter");
        accept("column");
        out.actions.push_back(column_alteration());
    }
}

Alter::Action Grammar::column_alteration() {
    const Name column = name();
    if (accept("set default")) return alteration::SetDefault{column, written_expression()};
    if (accept("drop default")) return alteration::SetDefault{column, {}};
    if (accept("set not null")) return Constraint{Constraint::Kind::kNotNull, {}, {column}};
    if (accept("drop not null")) return alteration::DropNotNull{column};
    if (accept("drop identity"))
        return alteration::ChangeIdentity{column, false, Identity::kNone, {}, accept("if exists")};
    if (accept("add")) return alteration::ChangeIdentity{column, true, identity_kind(), identity_options()};
    if (accept("type") || accept("set data type")) {
        alteration::ChangeType change{column, type()};
        if (accept("collate")) change.collation = collation_name();
        if (accept("using")) change.conversion = written_expression();
        return change;
    }
    refuse("set statistics, set storage, set compression, set expression, drop expression, set (, reset");
    alteration::ChangeIdentity change{column};
    do {
        if (!sees("restart")) expect("set");
        if (sees("generated")) {
            change.identity = identity_kind();
        } else if (!sequence_option(change.options)) {
            syntax_error();
        }
    } while (sees_any("set restart"));
    return change;
}

Alter Grammar::comment() {
    if (!sees_any("table view column")) unsupported("COMMENT ON " + to_upper(token().text));
    Alter out{"COMMENT", statement::ObjectKind::kTable};
    alteration::Comment comment;
    if (accept("column")) {
        std::tie(out.object, comment.column) = column_of_table();
    } else {
        out.kind = object_kind("COMMENT ON");
        out.object = table_name();
    }
    expect("is");
    if (!accept("null")) comment.text = string();
    out.actions.emplace_back(std::move(comment));
    return out;
}

}  // namespace sortie::engine::syntax
