// Columns, constraints and sequences, for CREATE and ALTER alike.

#include "planner/parser/grammar.hpp"
#include "types/failure.hpp"
#include "types/text_form.hpp"

namespace sortie::engine::syntax {

WrittenText Grammar::written_expression(Precedence above) {
    const std::size_t start = position();
    expression(above);
    return {text_since(start), start};
}

ColumnDefinition Grammar::column_definition() {
    ColumnDefinition column{name()};
    column.is_serial = sees_any("smallserial serial2 serial serial4 bigserial serial8");
    column.type = !column.is_serial                 ? type()
                  : sees_any("smallserial serial2") ? TypeId::kSmallint
                  : sees_any("serial serial4")      ? TypeId::kInteger
                                                    : TypeId::kBigint;
    if (column.is_serial) take();
    for (;;) {
        refuse("storage, compression, no inherit, enforced, not enforced");
        if (sees_any("default generated") &&
            (column.default_value || column.is_serial || column.identity != Identity::kNone))
            fail_at(position(), sqlstate::kSyntaxError, "multiple default values specified for column \"{}\"",
                    column.name.text);
        if (std::optional<Constraint> own = constraint(&column.name)) {
            column.constraints.push_back(std::move(*own));
        } else if (accept("default")) {
            column.default_value = written_expression(Precedence::kNot);
        } else if (sees("generated")) {
            column.identity = identity_kind();
            column.sequence = identity_options();
        } else if (accept("collate")) {
            column.collation = collation_name();
        } else if (!accept("null")) {
            return column;
        }
    }
}

/// `column` is null for a constraint that stands by itself.
std::optional<Constraint> Grammar::constraint(const Name* column) {
    using enum Constraint::Kind;
    Constraint out{kCheck, {"", position()}};
    if (accept("constraint")) out.name = name();
    if (sees("references") || sees("foreign key"))
        unsupported(out.name.text.empty() ? "a foreign key"
                                          : fmt::format("the foreign key \"{}\"", out.name.text));
    refuse("exclude using");
    if (accept("check")) {
        expect("(");
        out.condition = written_expression();
        expect(")");
    } else if (accept("not null")) {
        out.kind = kNotNull;
        out.columns = {column != nullptr ? *column : name()};
    } else if (sees("primary key") || sees("unique")) {
        out.kind = expect_either("primary key", "unique") ? kPrimaryKey : kUnique;
        out.nulls_are_equal =
            out.kind == kUnique && !accept("nulls distinct") && accept("nulls not distinct");
        refuse("using index");
        if (column == nullptr && !sees("(")) syntax_error();
        out.columns = column != nullptr ? std::vector{*column} : optional_names();
    } else {
        return {};
    }
    accept("not deferrable");
    out.is_validated = out.kind != kCheck || column != nullptr || !accept("not valid");
    refuse(
        "include, with, using index, deferrable, initially, not valid, no inherit, enforced, not enforced");
    return out;
}

Identity Grammar::identity_kind() {
    expect("generated");
    return expect_either("always", "by default") ? Identity::kAlways : Identity::kByDefault;
}

SequenceOptions Grammar::identity_options() {
    if (sees("as (")) unsupported("a generated column");
    expect("as identity");
    SequenceOptions options;
    if (!accept("(")) return options;
    while (sequence_option(options)) continue;
    expect(")");
    return options;
}

std::int64_t Grammar::big_integer() {
    const std::string sign = sees_any("+ -") ? take().text : "";
    if (token().kind != Token::Kind::kNumber) syntax_error();
    return std::get<std::int64_t>(parse_value(sign + take().text, TypeId::kBigint));
}

/// False if none comes next.
bool Grammar::sequence_option(SequenceOptions& out) {
    const auto set = [&](auto& option, auto value) {
        if (option) fail_at(previous_end(), sqlstate::kSyntaxError, "conflicting or redundant options");
        option.emplace(std::move(value));
    };
    if (accept("as")) {
        set(out.type, type());
    } else if (accept("increment by") || accept("increment")) {
        set(out.increment, big_integer());
    } else if (accept("start with") || accept("start")) {
        set(out.start, big_integer());
    } else if (sees_any("minvalue maxvalue") || sees("no minvalue") || sees("no maxvalue")) {
        const bool is_none = accept("no");
        SequenceOptions::Choice& bound = expect_either("minvalue", "maxvalue") ? out.least : out.greatest;
        set(bound, is_none ? std::nullopt : std::optional(big_integer()));
    } else if (accept("restart")) {
        set(out.restart, accept("with") || sees_any("+ -") || token().kind == Token::Kind::kNumber
                             ? std::optional(big_integer())
                             : std::nullopt);
    } else if (sees("cycle") || sees("no cycle")) {
        set(out.cycles, expect_either("cycle", "no cycle"));
    } else if (accept("cache")) {
        if (big_integer() < 1) fail(sqlstate::kInvalidParameterValue, "CACHE must be greater than zero");
    } else if (accept("sequence name")) {
        set(out.name, table_name());
    } else if (accept("owned by")) {
        set(out.owner, accept("none") ? std::pair<Name, Name>() : column_of_table());
    } else {
        return false;
    }
    return true;
}

std::pair<Name, Name> Grammar::column_of_table() {
    const bool has_schema = token_after(token_after(next_token())).text == ".";
    Name table = has_schema ? table_name() : name();
    expect(".");
    return {std::move(table), label()};
}

}  // namespace sortie::engine::syntax
