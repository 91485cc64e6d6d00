// The operands of an expression: literals, names, calls, CASE and parentheses.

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
        first->query = query(std::move(first->query));
    if (sees(",")) wrap_in(inner, Construct::kRow, at);
    while (accept(",")) inner.args.push_back(expression());
    expect(")");
    if (sees(".")) unsupported("selecting a field of a row");
    return inner;
}

Expr Grammar::subquery(Subquery::Kind kind) {
    const std::size_t at = take().start;
    expect("(");
    Expr result{at, Subquery{kind, query()}};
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
        "current_time, localtime, current_user, current_role, current_schema, current_catalog, session_user, "
        "user, variadic");
    Expr result{position()};
    if (accept("null")) {
        result.node = Literal{Literal::Kind::kNull};
    } else if (accept("default")) {
        result.node = Default{};
    } else if (sees_any("true false")) {
        result.node = Literal{Literal::Kind::kBoolean, take().text};
    } else if (sees_any("current_date current_timestamp localtimestamp")) {
        result.node = FunctionCall{take().text};
        if (sees("(")) unsupported("a precision for the current time");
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
    result.node = std::move(column);
    return result;
}

bool Grammar::sees_typed_literal() const {
    Token ahead = next_token();
    if (ahead.kind == Token::Kind::kString) return true;
    if (ahead.text == "(" && find_type(token().text)) {
        // Modifiers, as in numeric(3, 1) '1.26'; but numeric(3) alone is a call.
        do ahead = token_after(ahead);
        while (ahead.kind == Token::Kind::kNumber || ahead.text == "," || ahead.text == "-");
        if (ahead.text == ")" && token_after(ahead).kind == Token::Kind::kString) return true;
    }
    return sees("double precision") || sees("timestamp with") || sees("timestamp without") ||
           sees("timestamp (") || sees("character varying");
}

Expr Grammar::typed_literal() {
    const std::size_t at = position();
    const Type literal_type = base_type();
    Expr result{position()};
    std::string text = string();
    if (literal_type.is(TypeId::kInterval) && sees_any("year month day hour minute second")) {
        if (next_token().text == "to" || text.find_first_not_of("+-0123456789 ") != std::string::npos) {
            unsupported("restricting an interval's fields");
        }
        text += " " + take().text;
    }
    result.node = Literal{Literal::Kind::kString, std::move(text)};
    wrap_in(result, Cast{literal_type}, at);
    return result;
}

Expr Grammar::function_call(Name function) {
    Expr call{function.position, FunctionCall{std::move(function.text)}};
    auto clauses = std::make_unique<CallClauses>();
    expect("(");
    if (!keyword_arguments(call)) arguments(call, *clauses);
    expect(")");
    call_suffixes(*clauses);
    if (clauses->star || clauses->distinct || !clauses->order.empty() || clauses->filter || clauses->over ||
        !clauses->argument_names.empty()) {
        meter().charge(sizeof(CallClauses));
        std::get<FunctionCall>(call.node).clauses = std::move(clauses);
    }
    return call;
}

/// For the functions to which SQL gives keywords in place of commas. Returns false for any other.
bool Grammar::keyword_arguments(Expr& call) {
    std::string& function = std::get<FunctionCall>(call.node).name;
    std::vector<Expr>& args = call.args;
    if (function == "extract") {
        args.push_back({position(), Literal{Literal::Kind::kString,
                                            token().kind == Token::Kind::kString ? string() : name().text}});
        expect("from");
        args.push_back(expression());
    } else if (function == "position") {
        args.push_back(expression(Precedence::kMembership));
        expect("in");
        args.insert(args.begin(), expression());
    } else if (function == "trim") {
        function = sees("leading") ? "ltrim" : sees("trailing") ? "rtrim" : "btrim";
        if (sees_any("leading trailing both")) take();
        if (!sees("from")) args = expressions();
        if (accept("from")) {
            const std::ptrdiff_t before = std::ssize(args);
            std::ranges::move(expressions(), std::back_inserter(args));
            std::rotate(args.begin(), args.begin() + before, args.end());
        }
    } else if (function == "substring" || function == "overlay") {
        args = expressions();
        if (accept("placing")) args.push_back(expression());
        const bool has_start = accept("from");
        if (has_start) args.push_back(expression());
        if (accept("for")) {
            args.push_back(expression());
            if (!has_start)
                args.insert(args.end() - 1, accept("from")
                                                ? expression()
                                                : Expr{position(), Literal{Literal::Kind::kNumber, "1"}});
        }
    } else {
        return false;
    }
    return true;
}

void Grammar::arguments(Expr& call, CallClauses& clauses) {
    if (sees(")") || (clauses.star = accept("*"))) return;
    clauses.distinct = !accept("all") && accept("distinct");
    do {
        if (const std::string after = token().kind == Token::Kind::kWord ? next_token().text : "";
            after == "=>" || after == ":") {
            clauses.argument_names.resize(call.args.size());
            clauses.argument_names.push_back(label().text);
            if (!accept(": =")) expect("=>");
        } else if (!clauses.argument_names.empty()) {
            fail_at(position(), sqlstate::kSyntaxError, "positional argument cannot follow named argument");
        }
        call.args.push_back(expression());
    } while (accept(","));
    if (accept("order by")) clauses.order = sort_items();
}

void Grammar::call_suffixes(CallClauses& clauses) {
    if (sees("within group")) {
        if (!clauses.order.empty() || clauses.distinct) {
            fail_at(position(), sqlstate::kSyntaxError,
                    "cannot use DISTINCT or a second ORDER BY with WITHIN GROUP");
        }
        expect("within group ( order by");
        clauses.within_group = true;
        clauses.order = sort_items();
        expect(")");
    }
    if (accept("filter (")) {
        expect("where");
        clauses.filter = expression();
        expect(")");
    }
    if (!accept("over")) return;
    clauses.over = sees("(") ? window() : WindowSpec{position(), name().text, true};
}

}  // namespace sortie::engine::syntax
