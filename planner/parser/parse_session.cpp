// Settings, transactions and prepared statements.

#include "planner/parser/grammar.hpp"
#include "types/ascii.hpp"
#include "types/calendar.hpp"
#include "types/interval.hpp"
#include "types/time_zone.hpp"

namespace sortie::engine::syntax {

std::string Grammar::setting_name() {
    refuse("session authorization, transaction isolation level, xml option");
    if (accept("time zone")) return "timezone";
    std::string name = to_lower(label().text);
    if (sees(".")) unsupported("a custom setting");
    return name;
}

statement::Set Grammar::set() {
    refuse("session authorization");
    const bool is_local = !accept("session") && accept("local");
    if (sees("schema")) unsupported("SET SCHEMA");
    const bool has_no_sign = sees("time zone") || sees("names");
    statement::Set out{.name = accept("names") ? "client_encoding" : setting_name(), .is_local = is_local};
    if (sees("from current")) unsupported("SET FROM CURRENT");
    if (has_no_sign && accept("interval")) {
        out.value =
            TimeZone::of_offset(parse_interval(string(), "hour").microseconds % (7 * kMicrosPerDay)).name();
        if (accept("hour")) accept("to minute");
        return out;
    }
    if (!has_no_sign) expect_either("=", "to");
    if (accept("default") || (has_no_sign && accept("local")) ||
        (out.name == "client_encoding" && has_no_sign && at_statement_end()))
        return out;
    out.value = "";
    do {
        if (!out.value->empty()) *out.value += ", ";
        if (sees_any("- +")) *out.value += take().text;
        if (token().kind == Token::Kind::kEnd || token().kind >= Token::Kind::kParameter) syntax_error();
        *out.value += take().text;
    } while (accept(","));
    return out;
}

statement::Transaction Grammar::transaction() {
    using enum statement::Transaction::Action;
    refuse("commit prepared, rollback prepared");
    const std::string verb = take().text;
    if (verb == "release" && !at_statement_end() && next_token().kind != Token::Kind::kEnd &&
        next_token().text != ";")
        accept("savepoint");
    if (is_among(verb, "savepoint release"))
        return {.action = verb == "release" ? kRelease : kSavepoint, .savepoint = name().text};
    statement::Transaction out{is_among(verb, "begin start")  ? kBegin
                               : is_among(verb, "commit end") ? kCommit
                                                              : kRollback};
    out.is_immediate = verb == "begin" && accept("immediate");
    if (verb == "start") {
        expect("transaction");
    } else if (!accept("work")) {
        accept("transaction");
    }
    if (verb == "rollback" && accept("to")) {
        accept("savepoint");
        return {.action = kRollbackTo, .savepoint = name().text};
    }
    refuse("and chain");
    if (out.action != kBegin) accept("and no chain");
    // There is one writer at a time, so every isolation level is met.
    while (out.action == kBegin && !at_statement_end()) {
        if (accept("isolation level")) {
            if (!accept("serializable") && !accept("repeatable read") && !accept("read committed"))
                expect("read uncommitted");
        } else if (!accept("deferrable") && !accept("not deferrable")) {
            out.read_only = expect_either("read only", "read write");
        }
        accept(",");
    }
    return out;
}

void Grammar::prepared_statement(Statement& out) {
    if (accept("deallocate")) {
        accept("prepare");
        out.node = statement::Deallocate{accept("all") ? std::nullopt : std::optional(name().text)};
    } else if (accept("execute")) {
        Execute& execute = out.node.emplace<Execute>(Execute{name().text});
        if (!accept("(")) return;
        execute.args = expressions();
        expect(")");
    } else {
        expect("prepare");
        statement::Prepare prepare{name().text};
        for (bool has_more = accept("("); has_more; has_more = expect_either(",", ")"))
            prepare.types.push_back(type());
        expect("as");
        const std::size_t start = position();
        Statement checked;
        data_statement(checked);
        prepare.sql = text_since(start);
        parameter_count_ = 0;
        out.node = std::move(prepare);
    }
}

}  // namespace sortie::engine::syntax
