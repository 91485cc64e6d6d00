// Calls: their arguments, and the clauses that may follow them.

#include "planner/parser/grammar.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine::syntax {

namespace {

/// There are no arrays of rows, but an array of their JSON serves array_to_json as well.
void gather_as_json(Expr& array) {
    const auto* call = array.as<FunctionCall>();
    if (call == nullptr || call->name != "array_agg" || array.args.size() != 1 || clauses_of(array).distinct)
        return;
    if (array.args[0].as<ColumnName>() || array.args[0].is(Construct::kRow))
        wrap_in(array.args[0], FunctionCall{"to_json"}, array.position);
}

}  // namespace

Expr Grammar::function_call(Name function) {
    Expr call{function.position, FunctionCall{std::move(function.text)}};
    auto clauses = std::make_unique<CallClauses>();
    expect("(");
    try {
        if (!keyword_arguments(call) && !json_arguments(call, *clauses)) arguments(call, *clauses);
        expect(")");
    } catch (const Error& error) {
        // These have grammars of their own. A plain call gets through, because the host may have such a
        // function.
        const std::string& name = call.as<FunctionCall>()->name;
        if (error.sqlstate().starts_with("42") &&
            (name.starts_with("json") || name.starts_with("xml") || is_among(name, "treat operator")))
            fail_unsupported(call.position, to_upper(name));
        throw;
    }
    if (call.as<FunctionCall>()->name == "array_to_json" && !call.args.empty()) gather_as_json(call.args[0]);
    call_suffixes(*clauses);
    if (clauses->star || clauses->distinct || !clauses->order.empty() || clauses->filter || clauses->over ||
        clauses->ignores_nulls || clauses->json || !clauses->argument_names.empty()) {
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
        if (accept("similar")) args.push_back(similar_pattern());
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
    } else if (is_among(function, "nextval currval setval") && token().kind == Token::Kind::kString &&
               next_token().text == "::" && token_after(next_token()).text == "regclass") {
        args.push_back(primary());
        expect(":: regclass");
        while (accept(",")) args.push_back(expression());
    } else if (function.starts_with("json") && function.find("_populate_record") != std::string::npos &&
               accept("null ::")) {
        // A table's name is the only type of a row that there is.
        const std::size_t start = position();
        table_name();
        args.push_back({start, Literal{Literal::Kind::kString, text_since(start)}});
        while (accept(",")) args.push_back(expression());
    } else {
        return false;
    }
    return true;
}

Expr Grammar::json_value() {
    Expr value = expression();
    if (accept("format json")) wrap_in(value, Cast{TypeId::kJson}, value.position);
    return value;
}

/// For the standard's constructors. Returns false for any other function. One that is written as a plain call
/// gets no clauses, because it may be the host's.
bool Grammar::json_arguments(Expr& call, CallClauses& clauses) {
    const std::string& function = call.as<FunctionCall>()->name;
    if (!is_among(function, "json_array json_arrayagg json_object json_objectagg")) return false;
    const bool is_object = function.starts_with("json_object");
    JsonClauses json{!is_object};
    const std::size_t list_start = position();
    bool has_pairs = false;
    for (bool has_more = !sees_any(") returning"); has_more; has_more = accept(",")) {
        call.args.push_back(json_value());
        if (is_object && call.args.size() == 1) has_pairs = sees_any(": value");
        if (!has_pairs) continue;
        expect_either(":", "value");
        call.args.push_back(json_value());
    }
    const std::size_t list_end = position();
    if (function == "json_arrayagg" && accept("order by")) clauses.order = sort_items();
    if (sees_any("absent null")) json.skips_nulls = expect_either("absent on null", "null on null");
    if (is_object && sees_any("with without")) {
        json.has_unique_keys = expect_either("with unique", "without unique");
        accept("keys");
    }
    if (accept("returning")) json.returning = type();
    if (json.returning) accept("format json");
    if (has_pairs || position() != list_end || (is_object && list_start == list_end)) clauses.json = json;
    return true;
}

void Grammar::arguments(Expr& call, CallClauses& clauses) {
    if (sees(")") || (clauses.star = accept("*"))) return;
    clauses.distinct = !accept("all") && accept("distinct");
    do {
        if (const std::string after =
                token().kind == Token::Kind::kWord || token().kind == Token::Kind::kQuotedName
                    ? next_token().text
                    : "";
            after == "=>" || after == ":") {
            clauses.argument_names.resize(call.args.size());
            clauses.argument_names.push_back(label().text);
            if (!accept(": =")) expect("=>");
        } else if (!clauses.argument_names.empty()) {
            fail_at(position(), sqlstate::kSyntaxError, "positional argument cannot follow named argument");
        }
        // A list of files may be written as in DuckDB, without the word ARRAY.
        if (call.args.empty() && call.as<FunctionCall>()->name.starts_with("read_") && accept("[")) {
            call.args.push_back({call.position, Construct::kArray, expressions()});
            expect("]");
        } else {
            call.args.push_back(expression());
        }
    } while (accept(","));
    if (accept("order by")) clauses.order = sort_items();
    null_treatment(clauses);
}

/// DuckDB has it inside the parentheses, and the standard after them.
void Grammar::null_treatment(CallClauses& clauses) {
    if (clauses.ignores_nulls || (!sees("ignore nulls") && !sees("respect nulls"))) return;
    clauses.ignores_nulls = expect_either("ignore nulls", "respect nulls");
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
    null_treatment(clauses);
    if (!accept("over")) return;
    clauses.over = sees("(") ? window() : WindowSpec{position(), name().text, true};
}

}  // namespace sortie::engine::syntax
