// ASOF and QUALIFY are not reserved, and stand where a table's alias could. What follows says which they are.

#include "planner/parser/grammar.hpp"
#include "types/ascii.hpp"

namespace sortie::engine::syntax {
namespace {

bool is_one_of(const Token& token, std::string_view words) {
    return (token.kind == Token::Kind::kWord || token.kind == Token::Kind::kPunctuation) &&
           is_among(token.text, words);
}

}  // namespace

bool Grammar::sees_asof_join() const {
    return sees("asof") && is_one_of(next_token(), "join inner left right full");
}

bool Grammar::is_asof_an_alias() {
    if (bare_asof_ == BareAsof::kAlias) return true;
    if (!qualifies_by_asof_) {
        qualifies_by_asof_ = false;
        std::ptrdiff_t depth = 0;
        for (Token token = token_from(select_start_); token.kind != Token::Kind::kEnd && depth >= 0;
             token = token_from(token.end)) {
            if (depth == 0 && is_one_of(token, "; union intersect except")) break;
            depth += is_one_of(token, "(") - is_one_of(token, ")");
            if (token.text == "asof" && token.kind != Token::Kind::kString &&
                is_one_of(token_from(token.end), "."))
                qualifies_by_asof_ = true;
        }
    }
    has_bare_asof_join_ |= !*qualifies_by_asof_;
    return *qualifies_by_asof_;
}

bool Grammar::sees_qualify_clause() const {
    if (!sees("qualify")) return false;
    Token next = next_token();
    if (is_one_of(next, "left right")) return is_one_of(token_after(next), "(");
    if (is_one_of(next, "(")) {
        // The names of an alias's columns, unless an operator follows one of them.
        do {
            next = token_after(next);
            if (next.kind != Token::Kind::kWord && next.kind != Token::Kind::kQuotedName) return true;
        } while (is_one_of(next = token_after(next), ","));
        if (!is_one_of(next, ")")) return true;
        next = token_after(next);
        return next.kind == Token::Kind::kOperator || is_one_of(next, "and or is in not between like ::");
    }
    return next.kind != Token::Kind::kEnd &&
           !is_one_of(next,
                      ", ) ; asof cross except fetch for full group having inner intersect join limit "
                      "natural offset on order "
                      "qualify returning set tablesample union using where window with");
}

}  // namespace sortie::engine::syntax
