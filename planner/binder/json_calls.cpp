#include "planner/binder/json_calls.hpp"

#include "planner/plan/conditions.hpp"
#include "planner/plan/expression_parts.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

Operand text_operand(std::string text) { return {{TypeId::kText, Constant{std::move(text)}}}; }

/// The block that has the table, if the expression is `table` or `table.*`.
QueryBlock* block_of_whole_row(const syntax::ColumnName& name, std::size_t position, QueryBlock& innermost) {
    if (!name.table.empty() && !name.column.empty()) return nullptr;
    for (QueryBlock* block = &innermost; block != nullptr && name.table.empty(); block = block->outer) {
        if (block->scope.find(name, position) != nullptr) return nullptr;
    }
    QueryBlock* block = &innermost;
    while (block != nullptr && !block->scope.has_table(name.table + name.column)) block = block->outer;
    return block;
}

bool is_row_argument(const syntax::Expr& expr, QueryBlock& block) {
    const auto* name = expr.as<syntax::ColumnName>();
    return expr.is(syntax::Construct::kRow) ||
           (name != nullptr && block_of_whole_row(*name, expr.position, block) != nullptr);
}

Operand bind_json_argument(const syntax::Expr& expr, const JsonCallScope& scope) {
    if (!is_row_argument(expr, scope.block)) return scope.operands.bind(expr);
    Operands members;
    for (const syntax::Expr& field : expr.args) {
        members.push_back(text_operand(fmt::format("f{}", members.size() / 2 + 1)));
        members.push_back(bind_json_argument(field, scope));
    }
    // A row with which an outer join has padded is NULL, and not an object of NULLs.
    std::vector<Expression> is_there;
    if (const auto* name = expr.as<syntax::ColumnName>()) {
        if (scope.typing.mentions != nullptr) scope.typing.mentions->has_whole_row = true;
        QueryBlock& owner = *block_of_whole_row(*name, expr.position, scope.block);
        for (const ScopeColumn& column : owner.scope.expand_star(name->table + name->column)) {
            if (owner.refuses_aggregates.empty()) owner.first_use.try_emplace(column.id, expr.position);
            members.push_back(text_operand(column.name));
            members.push_back({reference_to(column.id, scope.query)});
            if (column.may_be_padded)
                is_there.push_back(predicate_call(Meaning::kIsNotNull, {members.back().value}));
        }
    }
    Expression object = scope.typing.call_function("ROW", std::move(members), expr.position);
    return {is_there.empty() ? std::move(object)
                             : only_if(list_of(any_of(std::move(is_there))), std::move(object)),
            expr.position};
}

Operands bind_json_arguments(const syntax::Expr& call, const JsonCallScope& scope) {
    Operands args;
    for (const syntax::Expr& arg : call.args) args.push_back(bind_json_argument(arg, scope));
    return args;
}

bool is_standard_constructor(std::string_view function) {
    return is_among(function, "json_array json_arrayagg json_object json_objectagg");
}

/// As written, or as the function's name says.
syntax::JsonClauses json_clauses_of(const syntax::Expr& call) {
    const std::string& name = call.as<syntax::FunctionCall>()->name;
    return clauses_of(call).json.value_or(
        syntax::JsonClauses{name.ends_with("strict") || name.starts_with("json_array"),
                            name.find("unique") != std::string::npos});
}

/// The standard's constructors give jsonb if they are given any.
bool gives_jsonb(std::string_view function, const Operands& args) {
    return function.starts_with("jsonb") ||
           (is_standard_constructor(function) &&
            std::ranges::any_of(args, [](const Operand& arg) { return arg.type().id == TypeId::kJsonb; }));
}

/// It is made as json, in which a repeated key still shows.
Expression finish_json(const syntax::Expr& call, std::string_view function, Operands args, bool is_jsonb,
                       Typing& typing) {
    const syntax::JsonClauses clauses = json_clauses_of(call);
    Operand json{typing.call_function(function, std::move(args), call.position), call.position};
    if (clauses.has_unique_keys) json.value = typing.call_function("UNIQUE KEYS", {json}, call.position);
    if (is_jsonb && !clauses.returning) json.value = typing.cast(json, TypeId::kJsonb, Coercion::kExplicit);
    return clauses.returning ? typing.cast(json, *clauses.returning, Coercion::kAssignment)
                             : std::move(json.value);
}

}  // namespace

bool makes_json(const syntax::Expr& call) {
    return clauses_of(call).json ||
           is_among(call.as<syntax::FunctionCall>()->name,
                    "to_json to_jsonb row_to_json json_build_array jsonb_build_array json_build_object "
                    "jsonb_build_object json_array json_scalar json_serialize");
}

Expression bind_json_call(const syntax::Expr& call, const JsonCallScope& scope) {
    const std::string& name = call.as<syntax::FunctionCall>()->name;
    Operands args = bind_json_arguments(call, scope);
    if (is_standard_constructor(name)) {
        const bool is_jsonb = gives_jsonb(name, args);
        const std::string kind = name.substr(name.find('_'));
        const std::string function = json_clauses_of(call).skips_nulls && !args.empty()
                                         ? to_upper(name) + "_STRICT"
                                         : "json_build" + kind;
        return finish_json(call, function, std::move(args), is_jsonb, scope.typing);
    }
    if (name == "json_serialize" && args.size() == 1)
        return scope.typing.cast({scope.typing.cast(std::move(args[0]), TypeId::kJson, Coercion::kExplicit)},
                                 TypeId::kText, Coercion::kExplicit);
    if (name != "row_to_json")
        return scope.typing.call_function(name == "json_scalar" ? "to_json" : name, std::move(args),
                                          call.position);
    if (args.size() == 2) fail_unsupported(call.position, "row_to_json with line breaks");
    if (args.size() != 1 ||
        (!is_row_argument(call.args[0], scope.block) && args[0].type().id != TypeId::kUnknown))
        fail_at(call.position, sqlstate::kUndefinedFunction, "row_to_json takes one row");
    return scope.typing.cast(std::move(args[0]), TypeId::kJson);
}

bool is_json_aggregate(std::string_view function) {
    return is_among(function, "json_arrayagg json_objectagg") ||
           ((take_prefix(function, "jsonb_") || take_prefix(function, "json_")) &&
            is_among(
                function,
                "agg agg_strict object_agg object_agg_strict object_agg_unique object_agg_unique_strict"));
}

Operand bind_gathered_json(const syntax::Expr& call, const JsonCallScope& scope) {
    const std::string& name = call.as<syntax::FunctionCall>()->name;
    const bool is_object = name.find("object") != std::string::npos;
    if (call.args.size() != 1U + is_object)
        fail_at(call.position, sqlstate::kUndefinedFunction, "{} takes {}", name,
                is_object ? "a key and a value" : "one argument");
    Operands args = bind_json_arguments(call, scope);
    const std::string type = gives_jsonb(name, args) ? "jsonb" : "json";
    if (is_object)
        return {scope.typing.call_function(type + "_build_object", std::move(args), call.position)};
    if (!args[0].type().is_array && !is_row_argument(call.args[0], scope.block))
        return {scope.typing.settle(std::move(args[0]))};
    return {scope.typing.call_function("to_" + type, std::move(args), call.position)};
}

Expression finish_json_aggregate(const syntax::Expr& call, Expression gathered, const JsonCallScope& scope) {
    const std::string& name = call.as<syntax::FunctionCall>()->name;
    if (!is_json_aggregate(name)) return gathered;
    const bool is_object = call.args.size() == 2;
    // PostgreSQL starts a line for each row or array.
    const auto* column = call.args[0].as<syntax::ColumnName>();
    const ScopeColumn* found = column != nullptr ? scope.block.scope.find(*column, call.position) : nullptr;
    const bool starts_lines = is_row_argument(call.args[0], scope.block) ||
                              call.args[0].is(syntax::Construct::kArray) ||
                              (found != nullptr && scope.query.columns[found->id].type.is_array);
    Operands args = list_of(Operand{std::move(gathered)});
    const bool is_jsonb = gives_jsonb(name, args);
    if (!is_object) args.push_back(text_operand(starts_lines ? ", \n " : ", "));
    args.push_back({integer_constant(TypeId::kBoolean, json_clauses_of(call).skips_nulls)});
    return finish_json(call, is_object ? "JSON_OBJECT_AGG" : "JSON_AGG", std::move(args), is_jsonb,
                       scope.typing);
}

std::vector<Expression> record_fields(const Expression& object, const syntax::Alias& names,
                                      std::span<const Type> types, Typing& typing) {
    std::vector<Expression> fields;
    for (const Type type : types) {
        const syntax::Name& name = names.columns[fields.size()];
        Expression value = typing.call_operator("->>", {{object}, text_operand(name.text)}, name.position);
        if (is_json(type) || type.is_array) {
            Expression member =
                typing.call_operator("->", {{object}, text_operand(name.text)}, name.position);
            if (type.is_array) {
                const std::string elements = to_upper(type_name(object.type)) + "_ARRAY_ELEMENTS";
                member = typing.call_function(is_json(element_of(type)) ? elements : elements + "_TEXT",
                                              {{member}}, name.position);
            }
            value = only_if(list_of(predicate_call(Meaning::kIsNotNull, list_of(std::move(value)))),
                            std::move(member));
        }
        const Coercion coercion = is_string(element_of(type)) ? Coercion::kAssignment : Coercion::kExplicit;
        fields.push_back(typing.cast({std::move(value), name.position}, type, coercion));
    }
    return fields;
}

}  // namespace sortie::engine
