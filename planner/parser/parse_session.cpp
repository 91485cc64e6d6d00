// Settings and transactions.

#include "planner/parser/grammar.hpp"
#include "types/ascii.hpp"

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
    accept("session");
    if (sees("schema")) unsupported("SET SCHEMA");
    const bool has_no_sign = sees("time zone") || sees("names");
    statement::Set out{accept("names") ? "client_encoding" : setting_name()};
    if (sees("from current")) unsupported("SET FROM CURRENT");
    if (has_no_sign && sees("interval")) unsupported("an interval as the time zone");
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
    statement::Transaction out{is_among(verb, "begin start")  ? kBegin
                               : is_among(verb, "commit end") ? kCommit
                                                              : kRollback};
    if (verb == "start") {
        expect("transaction");
    } else if (!accept("work")) {
        accept("transaction");
    }
    if (sees("to")) unsupported("ROLLBACK TO SAVEPOINT");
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

}  // namespace sortie::engine::syntax
