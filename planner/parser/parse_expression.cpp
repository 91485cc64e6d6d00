// Operators, and the keywords that act like them.

#include "planner/parser/grammar.hpp"
#include "types/ascii.hpp"

namespace sortie::engine::syntax {

void wrap_in(Expr& operand, decltype(Expr::node) node, std::size_t position) {
    Expr outer{position, std::move(node)};
    outer.args.push_back(std::move(operand));
    operand = std::move(outer);
}

Expr Grammar::expression(Precedence above) {
    Level level(*this);
    Expr left = prefixed();
    for (Precedence previous = Precedence::kNone, next; (next = next_precedence()) > above; previous = next) {
        if (next == Precedence::kComparison && previous == next && !left.as<Quantified>()) syntax_error();
        extend(left, next);
        level.wrap();
    }
    return left;
}

void Grammar::append_expression(std::vector<Expr>& list) {
    meter().expect(list.size() * sizeof(Expr));  // for its copy, when it moves
    list.push_back(expression());
}

std::vector<Expr> Grammar::expressions() {
    std::vector<Expr> list;
    do {
        append_expression(list);
    } while (accept(","));
    list.shrink_to_fit();
    return list;
}

/// With no name after it, the word is a label.
bool Grammar::sees_collate() const {
    if (!sees("collate")) return false;
    const Token next = next_token();
    return next.kind == Token::Kind::kQuotedName || (next.kind == Token::Kind::kWord && next.text != "from");
}

Precedence Grammar::next_precedence() const {
    const std::string_view text = token().text;
    switch (token().kind) {
        case Token::Kind::kPunctuation:
            return text == "::" || text == "[" ? Precedence::kSuffix : Precedence::kNone;
        case Token::Kind::kOperator:
            if (text == "+" || text == "-") return Precedence::kSum;
            if (is_among(text, "* / %")) return Precedence::kProduct;
            if (is_among(text, "= <> < <= > >=")) return Precedence::kComparison;
            return text == "^"    ? Precedence::kPower
                   : text == "=>" ? Precedence::kNone
                                  : Precedence::kOtherOperator;
        case Token::Kind::kWord:
            if (text == "or") return Precedence::kOr;
            if (text == "and") return Precedence::kAnd;
            if (is_among(text, "is isnull notnull")) return Precedence::kIs;
            if (is_among(text == "not" ? next_token().text : text, "between in like ilike overlaps") ||
                sees("similar to") || sees("not similar")) {
                return Precedence::kMembership;
            }
            if (sees("operator (")) unsupported("the syntax OPERATOR(...)");
            return sees_collate() || sees("at time") || sees("at local") ? Precedence::kTimeZone
                                                                         : Precedence::kNone;
        default: return Precedence::kNone;
    }
}

Expr Grammar::prefixed() {
    const std::size_t at = position();
    const bool is_not = sees("not");
    const bool is_sign = sees_any("+ -");
    if (!is_not && !is_sign &&
        (token().kind != Token::Kind::kOperator || next_precedence() != Precedence::kOtherOperator))
        return primary();
    std::string op = take().text;
    Expr operand = expression(is_not    ? Precedence::kNot
                              : is_sign ? Precedence::kSign
                                        : Precedence::kOtherOperator);
    // The sign joins the number, so that the most negative integer is a literal of its own type.
    if (auto* number = std::get_if<Literal>(&operand.node);
        op == "-" && number && number->kind == Literal::Kind::kNumber) {
        number->text = number->text.starts_with('-') ? number->text.substr(1) : '-' + number->text;
        operand.position = at;
    } else if (is_not) {
        wrap_in(operand, Construct::kNot, at);
    } else {
        wrap_in(operand, Operation{{{std::move(op), at}}}, at);
    }
    return operand;
}

void Grammar::extend(Expr& left, Precedence precedence) {
    switch (precedence) {
        case Precedence::kOr:
        case Precedence::kAnd:
            wrap_in(left, precedence == Precedence::kOr ? Construct::kOr : Construct::kAnd, position());
            while (accept(precedence == Precedence::kOr ? "or" : "and"))
                left.args.push_back(expression(precedence));
            return;
        case Precedence::kIs: return is_test(left);
        case Precedence::kMembership: return membership(left);
        case Precedence::kTimeZone:
        case Precedence::kSuffix: return suffix(left);
        default: return operator_chain(left, precedence);
    }
}

void Grammar::operator_chain(Expr& left, Precedence precedence) {
    Name op{"", position()};
    op.text = take().text;
    if (sees_any("any some all")) return quantified(left, std::move(op.text), op.position);
    wrap_in(left, Operation{{op}}, op.position);
    left.args.push_back(expression(precedence));
    while (precedence != Precedence::kComparison && next_precedence() == precedence) {
        if (const Token after = next_token();
            after.kind == Token::Kind::kWord && is_among(after.text, "any some all"))
            return;
        std::get<Operation>(left.node).operators.push_back({token().text, position()});
        take();
        left.args.push_back(expression(precedence));
    }
}

void Grammar::quantified(Expr& left, std::string op, std::size_t at) {
    wrap_in(left, Quantified{std::move(op), take().text == "all"}, at);
    if (!sees("(")) syntax_error();
    left.args.push_back(parenthesized());
}

void Grammar::is_test(Expr& left) {
    const std::size_t at = position();
    if (accept("isnull")) return wrap_in(left, Construct::kIsNull, at);
    if (accept("notnull") || accept("is not null")) return wrap_in(left, Construct::kIsNotNull, at);
    expect("is");
    bool negated = accept("not");
    refuse("normalized, document, nfc, nfd, nfkc, nfkd");
    if (accept("json")) {
        wrap_in(left, Cast{TypeId::kText}, at);
        wrap_in(left, FunctionCall{"IS JSON"}, at);
        left.args.push_back({at, Literal{Literal::Kind::kString,
                                         sees_any("value scalar array object") ? take().text : "value"}});
        refuse("with unique");
        if (accept("without unique")) accept("keys");
    } else if (accept("distinct from")) {
        wrap_in(left, Construct::kNotDistinct, at);
        left.args.push_back(expression(Precedence::kIs));
        negated = !negated;
    } else {
        wrap_in(left,
                accept("null")                      ? Construct::kIsNull
                : accept("true")                    ? Construct::kIsTrue
                : expect_either("false", "unknown") ? Construct::kIsFalse
                                                    : Construct::kIsUnknown,
                at);
    }
    if (negated) wrap_in(left, Construct::kNot, at);
}

void Grammar::membership(Expr& left) {
    const std::size_t at = position();
    const bool negated = accept("not");
    if (!negated && accept("overlaps")) return overlaps(left, at);
    if (accept("similar to")) {
        wrap_in(left, Operation{{{"~", at}}}, at);
        left.args.push_back(similar_pattern());
    } else if (accept("between")) {
        accept("asymmetric");
        wrap_in(left, accept("symmetric") ? Construct::kBetweenSymmetric : Construct::kBetween, at);
        left.args.push_back(expression(Precedence::kNot));
        expect("and");
        left.args.push_back(expression(Precedence::kMembership));
    } else if (accept("in")) {
        if (!sees("(")) syntax_error();
        const std::size_t list_position = position();
        Expr list = parenthesized();
        const auto* subquery = list.as<Subquery>();
        if (subquery != nullptr && subquery->kind == Subquery::Kind::kValue) {
            wrap_in(left, Quantified{"=", false}, at);
        } else {
            wrap_in(left, Construct::kInList, at);
        }
        if (list.is(Construct::kRow) && list.position == list_position) {
            list.args.insert(list.args.begin(), std::move(left.args.front()));
            left.args = std::move(list.args);
        } else {
            left.args.push_back(std::move(list));
        }
    } else {
        if (!sees_any("like ilike")) syntax_error();
        const std::string keyword = take().text;
        std::string op = std::string(negated ? "!~~" : "~~") + (keyword == "ilike" ? "*" : "");
        if (sees_any("any some all")) return quantified(left, std::move(op), at);
        wrap_in(left, Operation{{{std::move(op), at}}}, at);
        left.args.push_back(expression(Precedence::kMembership));
        if (!accept("escape")) return;
        left.node = FunctionCall{keyword};
        left.args.push_back(expression(Precedence::kMembership));
    }
    if (negated) wrap_in(left, Construct::kNot, at);
}

void Grammar::overlaps(Expr& left, std::size_t at) {
    Expr right = primary();
    if (!left.is(Construct::kRow) || !right.is(Construct::kRow) || left.args.size() != 2 ||
        right.args.size() != 2)
        fail_at(at, sqlstate::kSyntaxError, "each side of OVERLAPS must be a row of two values");
    left.node = FunctionCall{"overlaps"};
    std::ranges::move(right.args, std::back_inserter(left.args));
}

Expr Grammar::similar_pattern() {
    Expr pattern = expression(Precedence::kMembership);
    wrap_in(pattern, FunctionCall{"similar_to_escape"}, pattern.position);
    if (accept("escape")) pattern.args.push_back(expression(Precedence::kMembership));
    return pattern;
}

void Grammar::suffix(Expr& left) {
    const std::size_t at = position();
    const auto end_of_slice = [&](bool is_open, const char* limit) {
        return is_open ? Expr{at, Literal{Literal::Kind::kNumber, limit}} : expression();
    };
    if (accept("::")) return wrap_in(left, Cast{type()}, at);
    if (accept("[")) {
        wrap_in(left, Construct::kSubscript, at);
        left.args.push_back(end_of_slice(sees(":"), "1"));
        if (accept(":")) left.args.push_back(end_of_slice(sees("]"), "2147483647"));
        expect("]");
        if (left.args.size() == 3 && sees("[")) unsupported("an array of several dimensions");

        return;
    }
    if (accept("collate")) return wrap_in(left, Collate{collation_name().text}, at);
    if (accept("at local")) return wrap_in(left, FunctionCall{"timezone"}, at);
    expect("at time zone");
    wrap_in(left, FunctionCall{"timezone"}, at);
    left.args.insert(left.args.begin(), expression(Precedence::kTimeZone));
}

}  // namespace sortie::engine::syntax
