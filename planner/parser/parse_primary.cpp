// The operands of an expression: literals, names, CASE and parentheses.

#include "planner/parser/grammar.hpp"
#include "planner/parser/parser.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine::syntax {

Expr Grammar::primary() {
    const std::size_t at = position();
    switch (token().kind) {
        case Token::Kind::kNumber: return {at, Literal{Literal::Kind::kNumber, take().text}};
        case Token::Kind::kString: return {at, Literal{Literal::Kind::kString, take().text}};
        case Token::Kind::kParameter: {
            const std::string digits = take().text;
            const std::size_t number = parse_whole<std::size_t>(digits).value_or(0);
            if (number == 0 || number > kMaxParameters)
                fail_at(at, sqlstate::kUndefinedParameter, "there is no parameter ${}", digits);
            parameter_count_ = std::max(parameter_count_, number);
            return {at, Parameter{number - 1}};
        }
        default:
            if (sees("(")) return parenthesized();
            return sees_name() ? named_expression() : keyword_expression();
    }
}

/// A subquery, a row, or an expression. In "((SELECT 1) UNION ..." that shows only after the inner one.
Expr Grammar::parenthesized() {
    const std::size_t at = position();
    expect("(");
    Expr inner = sees_query() ? Expr{at, Subquery{Subquery::Kind::kValue, query()}} : expression();
    auto* first = std::get_if<Subquery>(&inner.node);
    if (first != nullptr && first->kind == Subquery::Kind::kValue && sees_more_of_query())
        *first = {Subquery::Kind::kValue, query(std::move(first->query))};
    if (first != nullptr && first->kind == Subquery::Kind::kValue && first->fingerprint == 0)
        first->fingerprint = hash_since(at);
    if (sees(",")) wrap_in(inner, Construct::kRow, at);
    while (accept(",")) append_expression(inner.args);
    expect(")");
    if (sees(".")) unsupported("selecting a field of a row");
    return inner;
}

Expr Grammar::subquery(Subquery::Kind kind) {
    const std::size_t at = take().start;
    expect("(");
    Expr result{at, Subquery{kind, query(), hash_since(at)}};
    expect(")");
    return result;
}

Expr Grammar::case_expression() {
    Expr result{take().start, sees("when") ? Construct::kSearchedCase : Construct::kSimpleCase};
    if (!sees("when")) result.args.push_back(expression());
    do {
        expect("when");
        result.args.push_back(expression());
        expect("then");
        result.args.push_back(expression());
    } while (sees("when"));
    result.args.push_back(accept("else") ? expression() : Expr{position(), Literal{Literal::Kind::kNull}});
    expect("end");
    return result;
}

Expr Grammar::keyword_expression() {
    if (sees("case")) return case_expression();
    if (sees("array (")) return subquery(Subquery::Kind::kArray);
    if (sees("left (") || sees("right (")) return function_call(label());
    refuse(
        "current_time, current_user, current_role, session_user, "
        "system_user, user, variadic, collation for, overlaps");
    Expr result{position()};
    if (accept("null")) {
        result.node = Literal{Literal::Kind::kNull};
    } else if (accept("default")) {
        result.node = Default{};
    } else if (sees_any("true false")) {
        result.node = Literal{Literal::Kind::kBoolean, take().text};
    } else if (sees_any("current_date current_timestamp localtime localtimestamp")) {
        result.node = FunctionCall{take().text};
        const std::string& function = result.as<FunctionCall>()->name;
        Type type = function == "localtime"        ? TypeId::kTime
                    : function == "localtimestamp" ? TypeId::kTimestamp
                                                   : TypeId::kTimestamptz;
        if (function != "current_date") type.precision = seconds_precision();
        if (type.precision >= 0) wrap_in(result, Cast{type}, result.position);
    } else if (sees_any("current_schema current_catalog")) {
        result.node = FunctionCall{take().text};
        if (accept("(")) expect(")");
    } else if (accept("array [")) {
        if (sees("[")) unsupported("an array of several dimensions");
        result.node = Construct::kArray;
        if (!sees("]")) result.args = expressions();
        expect("]");
    } else {
        expect("cast (");
        result.args.push_back(expression());
        expect("as");
        result.node = Cast{type()};
        expect(")");
    }
    return result;
}

Expr Grammar::named_expression() {
    if (sees("exists (")) return subquery(Subquery::Kind::kExists);
    if (sees_typed_literal()) return typed_literal();
    Name first = name();
    Expr result{first.position};
    if (first.text == "row" && accept("(")) {
        if (sees(")")) unsupported("a row without fields");
        result.node = Construct::kRow;
        result.args = expressions();
        expect(")");
        return result;
    }
    if (sees("(")) return function_call(std::move(first));
    ColumnName column{"", std::move(first.text)};
    while (!column.column.empty() && (column.table.empty() || column.table == "public") && accept(".")) {
        column.table = std::exchange(column.column, accept("*") ? "" : label().text);
    }
    if (sees("(") && column.table == "pg_catalog")
        return function_call({std::move(column.column), first.position});
    if (sees("(") && column.table == "information_schema") unsupported("the system catalog");
    if (sees(".") && column.column == "public") unsupported("a name qualified by its database");
    result.node = std::move(column);
    return result;
}

bool Grammar::sees_typed_literal() const {
    Token ahead = next_token();
    if (ahead.kind == Token::Kind::kString) return true;
    if (sees("pg_catalog .")) return token_after(token_after(ahead)).kind == Token::Kind::kString;
    if (sees_any("bit char nchar national") && is_among(ahead.text, "varying char character")) {
        const Token third = token_after(ahead);
        return third.kind == Token::Kind::kString || is_among(third.text, "( varying");
    }
    if (ahead.text == "(" &&
        (find_type(token().text) || sees_any("time timetz bit varbit char character nchar bpchar"))) {
        // Modifiers, as in numeric(3, 1) '1.26'; but numeric(3) alone is a call.
        do ahead = token_after(ahead);
        while (ahead.kind == Token::Kind::kNumber || ahead.text == "," || ahead.text == "-");
        if (ahead.text == ")" && token_after(ahead).kind == Token::Kind::kString) return true;
        if (sees("time")) return ahead.text == ")" && is_among(token_after(ahead).text, "with without");
    }
    return sees("time with time") || sees("time without time") || sees("double precision") ||
           sees("timestamp with") || sees("timestamp without") || sees("timestamp (") ||
           sees("character varying");
}

Expr Grammar::typed_literal() {
    const std::size_t at = position();
    const bool has_size = next_token().text == "(";
    Type literal_type = base_type();
    if (literal_type.is(TypeId::kChar) && !has_size) literal_type.precision = -1;
    Expr result{position()};
    std::string text = string();
    if (literal_type.is(TypeId::kInterval) && sees_any("year month day hour minute second")) {
        if (is_among(next_token().text, "to (") ||
            text.find_first_not_of("+-0123456789 ") != std::string::npos) {
            unsupported("restricting an interval's fields");
        }
        text += " " + take().text;
    }
    result.node = Literal{Literal::Kind::kString, std::move(text)};
    wrap_in(result, Cast{literal_type}, at);
    return result;
}

}  // namespace sortie::engine::syntax
